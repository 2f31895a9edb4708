#include "hub/books/ledger.hpp"

#include <set>

namespace redtag::hub {

Ledger::Ledger(Database& database)
    : tables_(database.ledger),
      fields_in_use_(tables_.fields_in_use()),
      last_cursor_(tables_.last_cursor()) {}

std::optional<StoredLine> Ledger::find(std::string_view record, const LedgerFields& fields) {
  for (const LedgerFields& other : fields_in_use_) {
    if (other == fields) continue;
    if (auto line = find_under(record, other)) return line;
  }
  return find_under(record, fields);
}

std::optional<StoredLine> Ledger::find_under(std::string_view record, const LedgerFields& fields) {
  identity_.compute(record, fields);
  return tables_.find(identity_.ledger_key(), identity_.id());
}

std::optional<StoredLine> Ledger::add_unless_known(std::string_view record,
                                                   const LedgerFields& fields,
                                                   const EventPlace& place, bool scanned) {
  const auto is_these = [&](const LedgerFields& used) { return used == fields; };
  // With one choice of fields, which is usual, the insert is its own look-up.
  if (!std::ranges::all_of(fields_in_use_, is_these)) {
    if (auto line = find(record, fields)) return line;
  }
  identity_.compute(record, fields);
  const BorrowedLine line{last_cursor_ + 1, identity_.ledger_key(), identity_.id(), record, place,
                          scanned};
  if (!tables_.add(line)) return tables_.find(line.ledger_key, line.id);

  ++last_cursor_;
  if (std::ranges::none_of(fields_in_use_, is_these)) {
    tables_.add_fields(fields);
    fields_in_use_.push_back({fields});
  }
  return std::nullopt;
}

void Ledger::file_scanned(std::string_view record, const LedgerFields& fields,
                          const EventPlace& place, Time at) {
  auto known = add_unless_known(record, fields, place, true);
  if (!known || known->scanned) return;
  known->scanned = true;
  tables_.save(*known);
  if (known->standing == Standing::withdrawn) {
    amend(*known, Standing::live, {at, {.reason = "a station scanned it"}});
  }
}

void Ledger::file(const Correction& correction, const Grounds& grounds) {
  for (const std::string& record : correction.records) {
    const auto known = add_unless_known(record, correction.ledger_fields, correction.made, false);
    if (!known && correction.overridden) tables_.mark_overridden(last_cursor_);
    tables_.add_corrected(known ? known->cursor : last_cursor_, correction.entry);
    if (known && known->standing == Standing::withdrawn) amend(*known, Standing::live, grounds);
  }
}

void Ledger::replace(const Correction& lost, const Correction& chosen, const Grounds& grounds) {
  std::set<std::uint64_t> cursors;
  for (const std::string& record : lost.records) {
    if (const auto line = find(record, lost.ledger_fields)) cursors.insert(line->cursor);
  }
  for (const std::uint64_t cursor : cursors) tables_.remove_corrected(cursor, lost.entry);
  file(chosen, grounds);
  for (const std::uint64_t cursor : cursors) {
    const StoredLine line = tables_.at(cursor);
    if (line.standing == Standing::live && !line.scanned && !tables_.is_corrected(cursor)) {
      amend(line, Standing::withdrawn, grounds);
    }
  }
}

void Ledger::supersede(std::uint64_t line, std::string_view record, const LedgerFields& fields,
                       const EventPlace& place, const Grounds& grounds) {
  const auto known = add_unless_known(record, fields, place, true);
  const std::uint64_t replacement = known ? known->cursor : last_cursor_;
  if (known) set_standing(replacement, Standing::live, grounds);
  amend(tables_.at(line), Standing::superseded, grounds, replacement);
}

void Ledger::set_standing(std::uint64_t line, Standing standing, const Grounds& grounds) {
  StoredLine stored = tables_.at(line);
  stored.scanned = true;
  tables_.save(stored);
  if (stored.standing != standing) amend(std::move(stored), standing, grounds);
}

void Ledger::amend(StoredLine line, Standing standing, const Grounds& grounds,
                   std::uint64_t replaced_by) {
  line.standing = standing;
  tables_.save(line);
  tables_.add(Amendment{++last_cursor_, line.cursor, standing, replaced_by, grounds.at,
                        std::string(grounds.signature.by), std::string(grounds.signature.reason)});
}

}  // namespace redtag::hub
