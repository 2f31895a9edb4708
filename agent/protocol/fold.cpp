#include "agent/protocol/fold.hpp"

#include <xxhash.h>

#include <algorithm>

#include "agent/protocol/line_identity.hpp"

namespace redtag {
namespace {

constexpr std::size_t kMaxCountedFields = 32;

// A hub that has missed events may see the end of something whose start it never saw.
void count_down(std::uint64_t& count) { count -= count > 0 ? 1 : 0; }

void count_scan(const Scan& scan, Counts& counts) {
  if (scan.held != Sequence{}) count_down(counts.held);
  switch (scan.outcome) {
    case Outcome::accepted: ++counts.accepted; break;
    case Outcome::duplicate: ++counts.duplicate; break;
    case Outcome::quarantined: ++counts.open_entries; [[fallthrough]];
    case Outcome::seen_again: ++counts.quarantined; break;
    case Outcome::held: ++counts.held; break;
    case Outcome::refused: ++counts.refused; break;
    case Outcome::skipped: ++counts.skipped; break;
  }
  for (const std::string& location : scan.line.coerced) counts.coercions.add(location);
  if (scan.violations.empty()) return;
  if (strike_for(scan.violations) == Strike::low_confidence) {
    ++counts.low_confidence;
  } else {
    for (const Violation& violation : scan.violations) counts.violations.add(violation.location);
  }
}

// Runs before the counts change.
void fold_scan(Sequence sequence, const Scan& scan, Tally& tally) {
  if (scan.held != Sequence{}) tally.held_after = scan.held;
  if (scan.outcome == Outcome::held && tally.counts.held == 0) tally.held_after = sequence - 1;
  if (scan.outcome == Outcome::held || scan.outcome == Outcome::skipped || tally.halt) return;

  if (tally.ignore_rate > 0) {
    --tally.ignore_rate;
  } else if (!scan.retry) {
    tally.window.add(tally.policy, scan.violations, scan.line.coerced);
  }
}

void note_ledger_fields(const Event& event, Tally& tally) {
  for_each_filed(event, [&](const Line&) {
    const LedgerFields& used = ledger_fields_of(event);
    if (std::ranges::count(tally.ledger_fields, used) == 0) tally.ledger_fields.push_back(used);
  });
}

void fold_change(const Event& event, const EntryChange& change, Entry& entry) {
  switch (change.change) {
    case Change::redriven:
      entry.state = EntryState::redriven;
      entry.correction = correction_id(change.lines, ledger_fields_of(event));
      break;
    case Change::correction_failed: ++entry.failed_corrections; break;
    case Change::escalated: entry.state = EntryState::escalated; break;
    case Change::dismissed: entry.state = EntryState::dismissed; break;
    case Change::closed: entry.state = change.closed_as; break;
  }
}

}  // namespace

void FieldCounts::add(std::string_view location) {
  std::string_view field = location.empty() ? "(record)" : location.substr(0, location.find('.'));
  auto found = std::ranges::find(all, field, &Count::field);
  if (found == all.end() && all.size() >= kMaxCountedFields) {
    field = "(other)";
    found = std::ranges::find(all, field, &Count::field);
  }
  if (found == all.end()) found = all.insert(found, {std::string(field), 0});
  ++found->count;
}

void FieldCounts::write(JsonWriter& json, std::string_view key) const {
  json.object(key);
  for (const Count& each : all) json.foreign_key(each.field).number({}, each.count);
  json.end_object();
}

void Counts::write(JsonWriter& json) const {
  json.number("received", received()).number("accepted", accepted).number("duplicate", duplicate);
  json.number("quarantined", quarantined).number("held", held).number("refused", refused);
  json.number("skipped", skipped).number("low_confidence", low_confidence);
  json.number("open_entries", open_entries);
  violations.write(json, "violations_by_field");
  coercions.write(json, "coercions_by_field");
}

std::uint64_t entry_fingerprint(std::string_view payload, const PageHash& page) {
  const std::uint64_t seed = XXH3_64bits(page.digest.data(), page.digest.size());
  return XXH3_64bits_withSeed(payload.data(), payload.size(), seed);
}

void fold(const Event& event, Counts& counts) {
  if (const auto* scan = event.as<Scan>()) count_scan(*scan, counts);
  if (const auto* entry = event.as<EntryChange>()) {
    if (entry->change != Change::correction_failed && entry->change != Change::escalated) {
      count_down(counts.open_entries);
    }
  }
  if (const auto* salvaged = event.as<Salvaged>()) {
    counts.open_entries = salvaged->open_entries;
    counts.held = salvaged->held;
  }
}

void fold(const Event& event, Tally& tally) {
  tally.sequence = event.sequence;
  if (event.at.trusted) tally.last_trusted_time = event.at.time;
  std::visit(Cases{[&](const Scan& scan) { fold_scan(event.sequence, scan, tally); },
                   [&](const Started& started) {
                     tally.journal = started.journal;
                     if (tally.origin.empty()) tally.origin = started.journal;
                   },
                   [&](const RulesChanged& changed) {
                     tally.rules = changed.rules;
                     if (changed.signature.by.empty()) tally.configured_rules = changed.rules;
                   },
                   [&](const PolicyChanged& changed) {
                     tally.policy = changed.policy;
                     if (changed.signature.by.empty()) tally.configured_policy = changed.policy;
                     tally.window.trim(tally.policy);
                   },
                   [&](const Halted& halted) {
                     tally.halt = {std::string(halted.halt_id),
                                   std::string(halted.signature.reason),
                                   std::string(halted.signature.by), event.at};
                   },
                   [&](const Resumed& resumed) {
                     tally.halt.reset();
                     tally.window = {};
                     tally.ignore_rate = resumed.ignore_rate;
                   },
                   [&](const CommandRun& run) { tally.last_command = run.number; },
                   [&](const Salvaged& salvaged) {
                     tally.held_after = salvaged.held_after;
                     tally.last_command = salvaged.last_command;
                   },
                   [](const auto&) {}},
             event.body);
  note_ledger_fields(event, tally);
  fold(event, tally.counts);
}

void fold(const Event& event, Entry& entry) {
  entry.latest = event.sequence;
  if (const Scan* scan = evidence_in(event)) {
    entry.fingerprint = entry_fingerprint(scan->line.record.payload, scan->source.page);
    entry.key = scan->key;
    entry.evidence = event.sequence;
    entry.quarantined_at = event.at;
    entry.page = scan->source.page;
    // As the journal has it, or folding the journal again would give another entry.
    entry.job =
        is_utf8(scan->source.job) ? std::string(scan->source.job) : printable(scan->source.job);
    entry.violations = scan->violations;
  }
  if (event.as<Scan>() != nullptr) ++entry.seen_count;
  if (const auto* change = event.as<EntryChange>()) fold_change(event, *change, entry);
  if (const auto* carried = event.as<Carried>()) {
    entry.quarantined_at = carried->quarantined_at;
    entry.state = carried->state;
    entry.seen_count = carried->seen_count;
    entry.failed_corrections = carried->failed_corrections;
    entry.correction = carried->correction;
  }
}

}  // namespace redtag
