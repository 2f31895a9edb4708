#pragma once

#include <optional>

#include "agent/protocol/commands.hpp"
#include "agent/station/station.hpp"

namespace redtag {

// Runs the hub's commands in the order of their numbers, each exactly once.
//
// A command's effect, its event and its result are one transaction. A long one takes several: each
// also stores how far it has come, and the last one holds the event and the result.
class CommandRunner {
 public:
  explicit CommandRunner(Station& station) : station_(station) {}

  // `envelope` is signed by a trusted key. Returns the result if there is one to send now. Throws
  // Fault::refused for a command to another journal, and Fault::malformed.
  std::optional<CommandResult> receive(const Envelope& envelope);

  std::uint64_t last_number();
  // Whether a long command is under way, perhaps from before a restart.
  bool busy();
  // Takes its next step, and returns its result after the last.
  std::optional<CommandResult> advance();

 private:
  struct Running;
  std::optional<CommandResult> take_step(const Running& running);

  Station& station_;
};

}  // namespace redtag
