#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agent/link/beacon.hpp"
#include "agent/link/command_runner.hpp"
#include "agent/link/list_downlink.hpp"
#include "agent/link/page_uplink.hpp"
#include "agent/link/uplink.hpp"
#include "agent/protocol/pieces.hpp"

namespace redtag {

// All that a station says to the hub and does with what it hears. It has no timers and no sockets:
// the owner calls `pump` after anything has happened, and again when `pump` says.
class Conversation {
 public:
  // Throws if the station's keys cannot be read.
  Conversation(Station& station, Transport& transport);

  // Before each attempt to connect. Returns the last will.
  std::string begin_session();
  void on_connected(std::size_t max_payload);
  void on_disconnected();
  void on_message(Channel channel, std::string_view payload);
  void on_too_large();
  Milliseconds pump();

  bool connected() const { return connected_; }
  // Why a station that is connected does not sync, if it does not.
  std::optional<std::string> problem() const;
  std::string page_problem() const { return pages_.problem(); }
  std::uint64_t refused_messages() const { return refused_; }
  // Those of them that came in a flood, and were not even checked.
  std::uint64_t unheard_messages() const { return unheard_; }

 private:
  // Checking a signature takes a millisecond of the thread that takes records, so after this many
  // bad ones in a second a channel is not listened to for the rest of that second.
  struct Allowance {
    Milliseconds second_began{};
    unsigned refused = 0;
  };

  void load_trust();
  void handle(Channel channel, std::string_view message);
  void hear_command(const Envelope& envelope);
  void hear_ack(const Envelope& envelope);
  void send_result(const std::optional<CommandResult>& result);

  Station& station_;
  PrivateKey key_;
  std::vector<PublicKey> trusted_;
  Outbox outbox_;
  Uplink uplink_;
  PageUplink pages_;
  ListDownlink lists_;
  Beacon beacon_;
  CommandRunner commands_;
  Reassembler pieces_{kMaxTokenBytes};
  bool connected_ = false;
  bool shrunk_ = false;
  Allowance ack_allowance_;
  Allowance command_allowance_;
  std::uint64_t refused_ = 0;
  std::uint64_t unheard_ = 0;
  std::string last_refused_ack_;
};

}  // namespace redtag
