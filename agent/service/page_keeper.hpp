#pragma once

#include <optional>

#include "agent/pages/page_sweep.hpp"
#include "agent/station/station.hpp"
#include "platform/loop/event_loop.hpp"

namespace redtag {

// Now and then frees the page images that the hub has and the station no longer needs.
class PageKeeper {
 public:
  PageKeeper(EventLoop& loop, Station& station);

 private:
  void tend();

  Station& station_;
  Timer timer_;
  std::optional<PageSweep> sweep_;
};

}  // namespace redtag
