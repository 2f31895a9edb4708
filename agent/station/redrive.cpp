#include "agent/station/redrive.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "agent/station/entries.hpp"

namespace redtag {
namespace {

constexpr std::string_view kBulkNote = "bulk-redrive";
constexpr std::size_t kEntriesPerStep = 2000;
constexpr std::size_t kMaxCorrectionViolations = 100;

// The records of a correction, judged.
class Correction {
 public:
  Correction(Desk& desk, std::span<const Record> records) : desk_(desk) {
    for (const Record& record : records) judge(record, records.size() > 1);
  }

  bool valid() const { return violations_.empty(); }

  // By line identity, which holds even if today's rules would no longer pass the records.
  bool is(const CorrectionId& id) const {
    const auto unreadable = [&](const Line& line) {
      return desk_.document.parse(line.json()).has_value();
    };
    if (std::ranges::any_of(lines_, unreadable)) return false;
    const auto matches = [&](const LedgerFields& fields) {
      return correction_id(lines_, fields) == id;
    };
    return matches(desk_.rules.ledger_fields()) ||
           std::ranges::any_of(desk_.tally().ledger_fields, matches);
  }

  Redrive result(RedriveOutcome outcome, const QuarantineKey& key) const {
    if (outcome == RedriveOutcome::invalid) return {outcome, key, {}, violations_};
    Redrive redrive{outcome, key};
    for (const Line& line : lines_) {
      desk_.identity.compute(line.json(), desk_.rules.ledger_fields());
      redrive.ledger_keys.emplace_back(desk_.identity.ledger_key());
    }
    return redrive;
  }

  void record(const QuarantineKey& key, const Signature& signature) const {
    desk_.record(EntryChange{.change = valid() ? Change::redriven : Change::correction_failed,
                             .key = key,
                             .signature = signature,
                             .rules = desk_.rules.hash(),
                             .ledger_fields = desk_.ledger_fields(),
                             .lines = lines_,
                             .violations = violations_});
  }

 private:
  void judge(const Record& record, bool one_of_several) {
    Judgement& judgement = judgements_.emplace_back();
    Line& line = lines_.emplace_back();
    desk_.judge(record, judgement, line);
    if (!judgement.skipped.empty()) {
      judgement.violations = {{"", "not_a_record", "not a record",
                               fmt::format("The rules take this for a {}, which is not filed; "
                                           "dismiss the entry instead.",
                                           printable(judgement.skipped))}};
    }
    if (judgement.valid()) {
      line.ledger_key = ledger_keys_.emplace_back(line.ledger_key);
      line.duplicate = !seen_.insert(desk_.identity.id()).second || desk_.already_filed();
    }
    for (Violation& violation : judgement.violations) {
      if (one_of_several) violation.message.insert(0, fmt::format("Line {}: ", record.line));
      if (violations_.size() < kMaxCorrectionViolations) violations_.push_back(violation);
    }
  }

  Desk& desk_;
  // The lines borrow from these two, so they must not move.
  std::deque<Judgement> judgements_;
  std::deque<std::string> ledger_keys_;
  std::vector<Line> lines_;
  std::set<LineId> seen_;
  std::vector<Violation> violations_;
};

}  // namespace

Redrive redrive(Desk& desk, const Entry& entry, std::span<const Record> records,
                const Signature& signature) {
  const Correction correction(desk, records);
  if (is_closed(entry.state)) {
    if (correction.is(entry.correction)) {
      return correction.result(RedriveOutcome::already_committed, entry.key);
    }
    fail(Fault::refused, "entry {} is closed ({}), and this is not the correction that closed it",
         entry.key.hex(), kEntryStateNames.of(entry.state));
  }
  correction.record(entry.key, signature);
  if (correction.valid()) return correction.result(RedriveOutcome::committed, entry.key);
  escalate_if_poisoned(desk, entry.key);
  return correction.result(RedriveOutcome::invalid, entry.key);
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
      const Scan& scan = *evidence_in(event);
      const Correction unchanged(desk, {&scan.line.record, 1});
      if (unchanged.valid() && !dry_run) unchanged.record(scan.key, {by, reason});
      report(unchanged.result(
          unchanged.valid() ? RedriveOutcome::committed : RedriveOutcome::invalid, scan.key));
    });
  }
  if (dry_run) return done;
  done ? desk.store.erase_note(kBulkNote) : desk.store.set_note(kBulkNote, *this);
  return done;
}

}  // namespace redtag
