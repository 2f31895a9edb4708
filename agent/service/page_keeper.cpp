#include "agent/service/page_keeper.hpp"

#include "platform/drafts.hpp"

namespace redtag {

PageKeeper::PageKeeper(EventLoop& loop, Station& station) : station_(station), timer_(loop) {
  timer_.after({}, [this] {
    remove_abandoned_drafts_below(station_.config().data);
    tend();
  });
}

void PageKeeper::tend() {
  constexpr Milliseconds kBetweenSweeps{10'000};
  bool unfinished = false;
  try {
    if (!sweep_) {
      // A `submit --page` may be killed while the agent runs on.
      remove_abandoned_drafts(station_.config().data);
      sweep_.emplace(PageStore(station_.config().data));
    }
    station_.read([&](Desk& desk) { unfinished = sweep_->step(desk.store); });
  } catch (const std::exception& failure) {
    log(LogLevel::error, "pages.sweep_failed", failure.what());
  }
  if (!unfinished) sweep_.reset();
  timer_.after(unfinished ? Milliseconds{} : kBetweenSweeps, [this] { tend(); });
}

}  // namespace redtag
