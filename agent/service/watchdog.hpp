#pragma once

#include <cstdint>

#include "agent/station/station.hpp"
#include "platform/loop/event_loop.hpp"
#include "platform/systemd.hpp"

namespace redtag {

// Feeds systemd's watchdog while commits make progress. They run on the loop, so one that hangs
// stops the feeding by itself. After one that the system refused, feeding waits for one that works.
// A full or damaged store is fed: a restart would not mend it, and the agent must stay to say so.
class Watchdog {
 public:
  Watchdog(EventLoop& loop, Station& station, const ServiceManager& manager);

 private:
  void tick(Milliseconds period);
  bool commits_work();

  Station& station_;
  const ServiceManager& manager_;
  Timer timer_;
  std::uint64_t failures_overcome_ = 0;
};

}  // namespace redtag
