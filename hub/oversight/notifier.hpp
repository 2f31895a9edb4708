#pragma once

#include <thread>

#include "hub/core/hub.hpp"
#include "hub/oversight/alert_settings.hpp"

namespace redtag::hub {

// Tells the log and the webhook of each alert when it is raised and when it clears. A change and
// its notice are one commit, and a notice is kept until the webhook takes it: so notices come in
// order and at least once, whatever is restarted.
class Notifier {
 public:
  explicit Notifier(Hub& hub) : hub_(hub), started_(hub.clock.uptime()) {}

  // Looks for changes, and sends what is due. It may wait for the webhook.
  void step(const std::stop_token& stop = {});

 private:
  void note_changes(const AlertSettings& settings);
  void tell(const RaisedAlert& raised, std::string_view change, bool to_webhook);
  void deliver(const Webhook& webhook, const std::stop_token& stop);

  Hub& hub_;
  Milliseconds started_;
  Milliseconds next_attempt_{};
  Milliseconds back_off_{};
};

// Steps a Notifier on a thread and a database connection of its own, so that a slow webhook delays
// no ack. Throws Fault::usage if the settings are wrong now; later changes are read as they come.
[[nodiscard]] std::jthread watch_alerts(const Folder& folder);

}  // namespace redtag::hub
