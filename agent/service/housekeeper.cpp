#include "agent/service/housekeeper.hpp"

namespace redtag {
namespace {

// Short enough to go unnoticed, and long enough that many commits share one look.
constexpr Milliseconds kAfterChange{20};
// For work that had to wait, such as for room on the disk.
constexpr Milliseconds kAfterRest{3000};

}  // namespace

Housekeeper::Housekeeper(EventLoop& loop, Station& station)
    : station_(station), soon_(loop), later_(loop) {
  station_.on_change([this] {
    if (!soon_.pending()) soon_.after(kAfterChange, [this] { tend(); });
  });
  soon_.after({}, [this] { tend(); });
}

void Housekeeper::tend() {
  try {
    log_halts();
    if (station_.continue_work()) soon_.after({}, [this] { tend(); });
  } catch (const std::exception& failure) {
    log(LogLevel::error, "station.work_failed", failure.what());
  }
  later_.after(kAfterRest, [this] { tend(); });
}

void Housekeeper::log_halts() {
  station_.read([&](Desk& desk) {
    set_log_level(station_.log_level(desk));
    const std::optional<Halt>& halt = desk.tally().halt;
    const std::string stopped_by = halt ? halt->id : station_.stoppage(desk).value_or("");
    if (stopped_by == logged_halt_) return;
    logged_halt_ = stopped_by;
    if (stopped_by.empty()) return log(LogLevel::info, "station.resumed", "scanning is allowed");
    log(LogLevel::warning, "station.halted", halt ? halt->cause : stopped_by);
  });
}

}  // namespace redtag
