#pragma once

#include "hub/database/sqlite.hpp"
#include "platform/names.hpp"

namespace redtag::hub {

enum class CommandState { queued, sent, done, failed, cancelled };
constexpr auto kCommandStateNames =
    names_for<CommandState>("queued", "sent", "done", "failed", "cancelled");
template <>
inline constexpr auto kStoredNames<CommandState> = kCommandStateNames;

struct QueuedCommand {
  std::uint64_t id = 0;
  std::string station{};
  CommandState state = CommandState::queued;
  std::string nonce{};
  std::string name{};
  std::string issuer{};
  std::string reason{};
  Time queued_at{};
  // Given when it is first sent: its number on the chain with this origin.
  std::uint64_t number = 0;
  std::string origin{};
  // It was cancelled after it was sent, so the station decides which comes first.
  bool cancelling = false;
  // A station's pending commands go in this order, and then by id.
  std::uint64_t turn = 0;
  // A CommandReply, once there is one.
  std::string reply{};
  std::string args{};

  bool pending() const { return state <= CommandState::sent; }

  static auto fields(auto& self) {
    return std::tie(self.id, self.station, self.state, self.nonce, self.name, self.issuer,
                    self.reason, self.queued_at, self.number, self.origin, self.cancelling,
                    self.turn, self.reply, self.args);
  }
};

// Enough of a station's next command to tell whether it is time to send it.
struct NextCommand {
  std::uint64_t id = 0;
  std::uint64_t number = 0;
  bool cancelling = false;
  std::string session{};

  static auto fields(auto& self) {
    return std::tie(self.id, self.number, self.cancelling, self.session);
  }
  bool operator==(const NextCommand&) const = default;
};

class CommandTables : public Tables {
 public:
  using Tables::Tables;

  // Sets its id and turn. An urgent one goes before the closes at the end of its station's queue,
  // and a halt before the rule sets there too.
  void add(QueuedCommand& command, bool urgent);
  void save(const QueuedCommand& command);

  // Throws Fault::not_found.
  QueuedCommand at(std::uint64_t id);
  std::optional<QueuedCommand> with_nonce(std::string_view nonce);
  std::optional<QueuedCommand> first_pending(std::string_view station);
  // Passes over closes.
  std::optional<QueuedCommand> before(const QueuedCommand& command);
  // The first pending command of each station that is online.
  std::vector<NextCommand> next_for_online(Time now);
  // Oldest first.
  std::vector<QueuedCommand> named(std::string_view station, std::string_view name);
  void each(const Visit<QueuedCommand>& visit);
  std::uint64_t count_pending(std::string_view station);
};

}  // namespace redtag::hub
