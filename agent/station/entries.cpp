#include "agent/station/entries.hpp"

#include <algorithm>

namespace redtag {
namespace {

// Reads every key, where the search followed one path through the pages.
bool search_missed_nothing(Tables& tables, std::string_view hex) {
  std::uint64_t matches = 0;
  for (const TableId table : {TableId::keys, TableId::recent_keys}) {
    tables.check_all(table, [&](const Row& row) {
      if (to_hex(row.key).starts_with(hex)) ++matches;
    });
  }
  return hex.empty() || matches != 1;
}

}  // namespace

NumberedEntry entry_named(Desk& desk, std::string_view prefix) {
  try {
    return desk.store.quarantine().named(prefix);
  } catch (const Error& error) {
    if (error.fault() != Fault::not_found ||
        search_missed_nothing(desk.store.tables(), lower_case(prefix)))
      throw;
    fail(Fault::damaged, "the store is damaged: some keys cannot be reached");
  }
}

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
