#include "agent/service/watchdog.hpp"

namespace redtag {

Watchdog::Watchdog(EventLoop& loop, Station& station, const ServiceManager& manager)
    : station_(station), manager_(manager), timer_(loop) {
  if (const auto limit = manager_.watchdog()) {
    timer_.after({}, [this, period = *limit / 4] { tick(period); });
  }
}

void Watchdog::tick(Milliseconds period) {
  if (commits_work()) manager_.notify("WATCHDOG=1");
  timer_.after(period, [this, period] { tick(period); });
}

// An idle station makes no trial commits, which would wear its flash.
bool Watchdog::commits_work() {
  if (station_.failed_writes() == failures_overcome_) return true;
  try {
    station_.write([](Desk& desk) { desk.store.set_note("trial-commit", desk.now); });
  } catch (const Error& failure) {
    if (failure.fault() == Fault::full) return true;
    log(LogLevel::error, "agent.stalled", failure.what());
    return false;
  }
  failures_overcome_ = station_.failed_writes();
  return true;
}

}  // namespace redtag
