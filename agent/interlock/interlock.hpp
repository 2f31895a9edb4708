#pragma once

#include <optional>

#include "agent/interlock/hooks.hpp"
#include "agent/station/station.hpp"

namespace redtag {

// Makes the scanner follow a running agent's station, beginning with the state that it finds.
class Interlock {
 public:
  Interlock(EventLoop& loop, Station& station);
  Interlock(const Interlock&) = delete;
  Interlock& operator=(const Interlock&) = delete;
  // Sees a halt through that is not yet confirmed.
  ~Interlock();

  // After a reload. New settings are asserted as at start-up.
  void refresh();

 private:
  void look();
  void follow();
  void tend_program();
  void report(JsonWriter& json);

  Station& station_;
  InterlockConfig asserted_;
  Hooks hooks_;
  Timer soon_;
  Timer regularly_;
  std::optional<bool> halted_;

  // interlock.while_scanning
  std::optional<ChildProcess> program_;
  Timer program_timer_;
  std::string program_problem_;
};

}  // namespace redtag
