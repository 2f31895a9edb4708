#pragma once

#include <string>

#include "agent/station/station.hpp"
#include "platform/loop/event_loop.hpp"

namespace redtag {

// After each change to the station, carries on its long work between other work, and logs each
// halt and resume.
class Housekeeper {
 public:
  Housekeeper(EventLoop& loop, Station& station);

 private:
  void tend();
  void log_halts();

  Station& station_;
  Timer soon_;
  Timer later_;
  std::string logged_halt_;
};

}  // namespace redtag
