#pragma once

#include <optional>

#include "agent/station/station.hpp"
#include "platform/child_process.hpp"
#include "platform/loop/event_loop.hpp"

namespace redtag {

// Verifies the whole store once, while the agent already serves. A child process of the lowest
// priority does it, so that neither its time nor the pages that it reads are the agent's.
class StoreCheck {
 public:
  StoreCheck(EventLoop& loop, Station& station);

 private:
  void start();
  void look();
  void try_later(std::string_view why);

  Station& station_;
  std::optional<ChildProcess> child_;
  Timer timer_;
  std::string_view state_ = "running";
};

}  // namespace redtag
