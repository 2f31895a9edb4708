#include "hub/books/quarantine.hpp"

namespace redtag::hub {
namespace {

// A closed entry stays closed, and a correction outranks a dismissal, since it files something.
void raise_state(FleetEntry& entry, EntryState state) {
  if (entry.state == EntryState::redriven) return;
  if (state == EntryState::redriven || state > entry.state) entry.state = state;
}

// What one event alone says of an entry that was in `state`.
Entry said_by(const Event& event, EntryState state) {
  Entry said;
  if (evidence_in(event) == nullptr) said.state = state;
  redtag::fold(event, said);
  return said;
}

Holding& holding_for(std::vector<Holding>& holdings, std::uint64_t entry,
                     const StoredBlock& block) {
  for (Holding& holding : holdings) {
    if (holding.origin == block.origin && holding.station == block.station) return holding;
  }
  return holdings.emplace_back(Holding{entry, block.origin, block.station});
}

}  // namespace

bool is_same_correction(const Correction& correction, const std::vector<Line>& lines) {
  std::vector<Line> own;
  own.reserve(correction.records.size());
  for (const std::string& record : correction.records) own.push_back({{.payload = record}});
  return correction_id(own, correction.ledger_fields) ==
         correction_id(lines, correction.ledger_fields);
}

void Quarantine::fold(const StoredBlock& block, const Event& event, const QuarantineKey& key) {
  FleetEntry entry = tables_.find_or_add(key);
  const auto* scan = event.as<Scan>();
  const bool twin = scan != nullptr && twins_.has_twin(entry.id, block, *scan);
  tables_.add_event(entry.id, {block.id, event.sequence}, scan != nullptr,
                    scan != nullptr ? TwinVerdicts::mark_of(block, *scan) : "");
  keep_evidence(entry, block, event);
  keep_correction(entry, block, event);

  std::vector<Holding> holdings = tables_.holdings(entry.id);
  const std::vector<Holding> before = holdings;
  if (block.station == kHubName) {
    const Entry said = said_by(event, entry.state);
    raise_state(entry, said.state);
    entry.failed_corrections += said.failed_corrections;
  } else {
    fold_holding(entry, holdings, block, event, twin);
  }
  for (std::size_t index = 0; index < holdings.size(); ++index) {
    Holding& holding = holdings[index];
    holding.needs_close = is_closed(entry.state) && !is_closed(holding.state);
    if (index >= before.size() || holding != before[index]) tables_.save(holding);
  }
  entry.conflict = in_conflict(entry);
  tables_.save(entry);
  // One more sighting by the same station changes nothing that the queue holds.
  const bool seen_again = scan != nullptr && evidence_in(event) == nullptr;
  if (!seen_again || holdings.size() != before.size() || entry.seen_count <= 1)
    queue_.relist(entry);
}

void Quarantine::fold_holding(FleetEntry& entry, std::vector<Holding>& holdings,
                              const StoredBlock& block, const Event& event, bool twin) {
  Holding& own = holding_for(holdings, entry.id, block);
  const Entry said = said_by(event, own.state);
  raise_state(entry, said.state);
  if (event.sequence > own.state_since && (said.state != own.state || evidence_in(event))) {
    own.state = said.state;
    own.state_since = event.sequence;
  }

  // A chain may have come under more than one station id, so its counts are those of all of them.
  std::uint64_t missed_on_chain = 0;
  Holding* counted_already = nullptr;
  for (Holding& holding : holdings) {
    if (holding.origin != block.origin) continue;
    missed_on_chain += holding.missed;
    if (holding.missed > 0 && event.sequence < holding.carried_at) counted_already = &holding;
  }

  const std::uint64_t failed_before = own.failed_corrections;
  if (event.as<Carried>() != nullptr) {
    const std::uint64_t known =
        tables_.sightings_before(entry.id, block.origin, event.sequence) + missed_on_chain;
    const std::uint64_t more = said.seen_count - std::min(said.seen_count, known);
    own.missed += more;
    entry.seen_count += more;
    own.failed_corrections = std::max(own.failed_corrections, said.failed_corrections);
    own.carried_at = std::max(own.carried_at, event.sequence);
  } else if (const auto* scan = event.as<Scan>()) {
    if (!twin) {
      ++own.sightings;
      ++entry.seen_count;
    }
    if (counted_already != nullptr) {
      --counted_already->missed;
      --entry.seen_count;
    }
    // The station has freed a closed entry and met its record again.
    if (scan->outcome == Outcome::quarantined) own.close_command = 0;
  } else if (event.sequence > own.carried_at) {
    own.failed_corrections += said.failed_corrections;
  }
  entry.failed_corrections += own.failed_corrections - failed_before;
}

void Quarantine::keep_evidence(const FleetEntry& entry, const StoredBlock& block,
                               const Event& event) {
  const auto* carried = event.as<Carried>();
  const Scan* scan = carried != nullptr ? &carried->scan : event.as<Scan>();
  // A sighting serves only where the event that quarantined the record is in a gap.
  if (scan == nullptr || (evidence_in(event) == nullptr && entry.seen_count > 0)) return;
  const Record& record = scan->line.record;
  if (quarantine_key(record.payload, scan->source.page) != entry.key) {
    fail(Fault::malformed, "event {} has a quarantine key that is not its record's",
         number_of(event.sequence));
  }

  const Moment at = carried != nullptr ? carried->quarantined_at : event.at;
  if (const auto kept = tables_.evidence(entry.id)) {
    const Moment& known = kept->quarantined_at;
    if (!at.trusted || (known.trusted && known.time <= at.time)) return;
  }
  tables_.save(Evidence{.entry = entry.id,
                        .station = block.station,
                        .quarantined_at = at,
                        .rules = scan->rules,
                        .page = scan->source.page,
                        .job = std::string(scan->source.job),
                        .violations = {scan->violations},
                        .format = std::string(record.format),
                        .extracted = {std::string(record.fields)},
                        .reading = {std::string(record.reading)},
                        .payload = {std::string(record.payload)}});
}

void Quarantine::keep_correction(const FleetEntry& entry, const StoredBlock& block,
                                 const Event& event) {
  const auto* change = event.as<EntryChange>();
  if (change == nullptr || change->change != Change::redriven) return;
  const std::vector<Correction> earlier = tables_.corrections(entry.id);
  const auto same = [&](const Correction& each) { return is_same_correction(each, change->lines); };
  if (std::ranges::any_of(earlier, same)) return;

  Correction correction{.entry = entry.id,
                        .number = earlier.size() + 1,
                        .ruling = earlier.empty() ? Ruling::filed : Ruling::disputed,
                        .station = block.station,
                        .made = {block.id, event.sequence},
                        .ledger_fields = {ledger_fields_of(event)},
                        .overridden = !change->violations.empty()};
  for (const Line& line : change->lines) correction.records.emplace_back(line.json());
  tables_.save(correction);
  if (earlier.empty()) ledger_.file(correction, {event.at.time, change->signature});
}

bool Quarantine::in_conflict(const FleetEntry& entry) {
  if (entry.state != EntryState::redriven) return false;
  const std::vector<Correction> corrections = tables_.corrections(entry.id);
  return corrections.empty() ||
         std::ranges::count(corrections, Ruling::disputed, &Correction::ruling) > 0;
}

void Quarantine::settle(const QuarantineKey& key, std::uint64_t number, const Grounds& grounds) {
  FleetEntry entry = tables_.find_or_add(key);
  std::vector<Correction> corrections = tables_.corrections(entry.id);
  const Correction& chosen = corrections.at(static_cast<std::size_t>(number - 1));
  const bool replaces = chosen.ruling != Ruling::filed;

  for (Correction& correction : corrections) {
    if (replaces && correction.ruling == Ruling::filed)
      ledger_.replace(correction, chosen, grounds);
    correction.ruling = correction.number == number ? Ruling::filed : Ruling::set_aside;
    tables_.save(correction);
  }
  entry.conflict = false;
  tables_.save(entry);
  queue_.relist(entry);
}

std::vector<FleetEntry> entries_starting_with(Database& database, std::string_view prefix) {
  const auto padded = [&](char digit) {
    std::string hex(prefix);
    return QuarantineKey::parse(hex.append(64 - std::min<std::size_t>(hex.size(), 64), digit));
  };
  const auto first = padded('0');
  const auto last = padded('f');
  if (prefix.empty() || !first || !last) {
    fail(Fault::not_found, "\"{}\" is not a quarantine key or the start of one",
         shortened(prefix, 80));
  }
  return database.quarantine.with_keys_between(*first, *last);
}

FleetEntry entry_named(Database& database, std::string_view prefix) {
  const std::vector<FleetEntry> found = entries_starting_with(database, prefix);
  if (found.empty()) fail(Fault::not_found, "no entry has the key {}", prefix);
  if (found.size() > 1) fail(Fault::refused, "more than one key starts with {}", prefix);
  return found.front();
}

}  // namespace redtag::hub
