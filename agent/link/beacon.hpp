#pragma once

#include <string>
#include <vector>

#include "agent/link/outbox.hpp"
#include "agent/station/station.hpp"
#include "platform/crypto/keys.hpp"

namespace redtag {

// Publishes the station's status: at once when its state changes, soon when its counts do, and
// otherwise as a heartbeat. It goes around the backlog.
class Beacon {
 public:
  Beacon(Station& station, Outbox& outbox, PrivateKey key)
      : station_(station), outbox_(outbox), key_(std::move(key)) {}

  // Begins the session of a new connection, and returns its last will.
  std::string begin_session();
  // Makes the next pump publish.
  void repeat() { told_state_.clear(); }
  // Returns how soon to call it again even if nothing happens.
  Milliseconds pump(const PublicKey& newest_command_key);

 private:
  // Some of them, once in each heartbeat's time, going round.
  std::vector<std::string> name_open_entries(Desk& desk);

  Station& station_;
  Outbox& outbox_;
  PrivateKey key_;
  std::string session_;
  std::uint64_t beat_ = 0;
  std::string told_state_;
  std::pair<Sequence, Sequence> told_progress_{};
  Milliseconds told_at_{};
  Sequence named_up_to_{};
  Milliseconds next_naming_{};
};

}  // namespace redtag
