#include "agent/station/redrive.hpp"

#include <algorithm>
#include <set>

#include "agent/station/entries.hpp"
#include "agent/store/evidence.hpp"

namespace redtag {
namespace {

constexpr std::string_view kBulkNote = "bulk-redrive";
constexpr std::size_t kEntriesPerStep = 2000;

// By line identity, which holds even if today's rules would no longer pass the records.
bool is_same_correction(Desk& desk, const Judged& judged, const CorrectionId& id) {
  const auto matches = [&](const LedgerFields& fields) {
    return correction_id(judged.lines(), fields) == id;
  };
  return judged.readable() && (matches(desk.rules.ledger_fields()) ||
                               std::ranges::any_of(desk.tally().ledger_fields, matches));
}

void record_correction(Desk& desk, const Judged& judged, const QuarantineKey& key,
                       const Signature& signature) {
  EntryChange change = judged.change(key, signature);
  std::set<LineId> earlier;
  for (Line& line : change.lines) {
    if (!judged.valid()) break;
    desk.document.parse(line.json());
    desk.identity.compute(desk.document, desk.rules.ledger_fields());
    line.duplicate = !earlier.insert(desk.identity.id()).second || desk.already_filed();
  }
  desk.record(std::move(change));
}

}  // namespace

Redrive redrive(Desk& desk, const Entry& entry, std::span<const Record> records,
                const Signature& signature) {
  const Judged judged(desk.rules, records);
  if (is_closed(entry.state)) {
    if (is_same_correction(desk, judged, entry.correction)) {
      return judged.result(entry.key, RedriveOutcome::already_committed);
    }
    fail(Fault::refused, "entry {} is closed ({}), and this is not the correction that closed it",
         entry.key.hex(), kEntryStateNames.of(entry.state));
  }
  record_correction(desk, judged, entry.key, signature);
  if (!judged.valid()) escalate_if_poisoned(desk, entry.key);
  return judged.result(entry.key);
}

std::optional<BulkRedrive> BulkRedrive::unfinished(Desk& desk) {
  return desk.store.note<BulkRedrive>(kBulkNote);
}

bool BulkRedrive::advance(Desk& desk, const std::function<void(const Redrive&)>& report) {
  struct Candidate {
    Sequence number;
    Sequence evidence;
    bool open;
  };
  std::vector<Candidate> candidates;
  desk.store.quarantine().each_after(after, [&](const NumberedEntry& stored) {
    if (stored.number > until) return false;
    candidates.push_back(
        {stored.number, stored.entry.evidence, stored.entry.state == EntryState::open});
    return candidates.size() < kEntriesPerStep;
  });

  bool done = candidates.size() < kEntriesPerStep;
  for (const Candidate& candidate : candidates) {
    if (desk.store.crowded()) {
      done = false;
      break;
    }
    after = candidate.number;
    if (!candidate.open) continue;
    desk.store.journal().visit(candidate.evidence, [&](const Event& event) {
      const Scan& scan = needed_evidence(event);
      const Judged unchanged(desk.rules, {&scan.line.record, 1});
      if (unchanged.valid() && !dry_run) record_correction(desk, unchanged, scan.key, {by, reason});
      report(unchanged.result(scan.key));
    });
  }
  if (dry_run) return done;
  done ? desk.store.erase_note(kBulkNote) : desk.store.set_note(kBulkNote, *this);
  return done;
}

}  // namespace redtag
