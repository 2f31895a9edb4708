#include "agent/pages/page_sweep.hpp"

#include <algorithm>

namespace redtag {

PageSweep::PageSweep(PageStore pages)
    : pages_(std::move(pages)), acked_(pages_.acked()), needed_(acked_.size()) {}

// New entries come last and closed ones never reopen, so the last step has seen every open one.
bool PageSweep::step(Transaction& store) {
  constexpr unsigned kEntriesPerStep = 5000;
  if (acked_.empty() || store.tally().counts.held > 0) return false;

  unsigned examined = 0;
  store.quarantine().each_after(after_, [&](const NumberedEntry& stored) {
    after_ = stored.number;
    const auto found = std::lower_bound(acked_.begin(), acked_.end(), stored.entry.page);
    if (!is_closed(stored.entry.state) && found != acked_.end() && *found == stored.entry.page) {
      needed_[static_cast<std::size_t>(found - acked_.begin())] = true;
    }
    return ++examined < kEntriesPerStep;
  });
  if (examined == kEntriesPerStep) return true;

  for (std::size_t index = 0; index < acked_.size(); ++index) {
    if (!needed_[index]) pages_.free_acked(acked_[index]);
  }
  return false;
}

}  // namespace redtag
