#include "agent/station/entries.hpp"

#include <algorithm>

namespace redtag {

void escalate_if_poisoned(Desk& desk, const QuarantineKey& key) {
  const auto stored = desk.store.quarantine().find(key);
  if (!stored || stored->entry.state != EntryState::open) return;
  const Entry& entry = stored->entry;
  const std::uint64_t limit = desk.tally().policy.poison_limit;
  if (std::max(entry.seen_count, entry.failed_corrections) <= limit) return;
  const std::string reason = entry.seen_count > limit
                                 ? "seen " + counted(entry.seen_count, "time")
                                 : counted(entry.failed_corrections, "failed correction");
  desk.record(
      EntryChange{.change = Change::escalated, .key = key, .signature = {.reason = reason}});
}

bool dismiss(Desk& desk, const Entry& entry, const Signature& signature) {
  if (entry.state == EntryState::dismissed) return false;
  if (entry.state == EntryState::redriven) {
    fail(Fault::refused, "entry {} was re-driven, so it cannot be dismissed", entry.key.hex());
  }
  desk.record(EntryChange{.change = Change::dismissed, .key = entry.key, .signature = signature});
  return true;
}

bool close_entry(Desk& desk, const QuarantineKey& key, EntryState state,
                 const Signature& signature) {
  const auto stored = desk.store.quarantine().find(key);
  if (!stored || is_closed(stored->entry.state)) return false;
  desk.record(EntryChange{
      .change = Change::closed, .key = key, .signature = signature, .closed_as = state});
  return true;
}

}  // namespace redtag
