#pragma once

#include <optional>
#include <string>

#include "agent/link/conversation.hpp"
#include "platform/loop/event_loop.hpp"
#include "platform/mqtt/mqtt_client.hpp"

namespace redtag {

// Carries a Conversation over MQTT. Whatever goes wrong here shows in `status`, and intake goes on.
class Link final : private Transport {
 public:
  Link(EventLoop& loop, Station& station);
  ~Link() override;

  // Reads the keys and the broker's address again, and connects anew.
  void restart();

 private:
  void publish(Channel channel, std::string payload, bool retain) override;
  bool sending() const override { return client_->sending(); }

  void connect();
  MqttHandlers handlers();
  std::string credentials();
  Path certificate_file();
  void attempt(const Callback& work);
  void wake(Milliseconds delay);
  void report(JsonWriter& json) const;

  EventLoop& loop_;
  Station& station_;
  Timer pump_;
  Milliseconds pump_due_{};
  Timer retry_;
  std::optional<Conversation> conversation_;
  std::optional<MqttClient> client_;
  std::string credentials_in_use_;
  std::string problem_;
};

}  // namespace redtag
