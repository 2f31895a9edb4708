#include "agent/station/intake.hpp"

#include <numeric>

#include "agent/protocol/entry_report.hpp"
#include "agent/station/entries.hpp"
#include "agent/station/halt.hpp"
#include "agent/station/record_batch.hpp"

namespace redtag {
namespace {

// Asking whether a transaction is crowded costs about as much as a record does.
constexpr std::uint64_t kRecordsPerCheck = 32;
constexpr std::size_t kMaxVerdictBytes = std::size_t{1} << 20U;
constexpr std::uint64_t kEventsPerHeldStep = 4000;

// Decides one record after another. The event that it returns is valid until the next.
class Clerk {
 public:
  explicit Clerk(Desk& desk) : desk_(desk), ledger_fields_(desk.ledger_fields()) {}

  // `held` is the event in which the record waited, or zero if it has only now come in.
  const Scan& take(const Source& source, const Record& record, Sequence held) {
    auto& scan = event_.body.emplace<Scan>();
    scan.source = source;
    scan.line.record = record;
    scan.held = held;
    const Tally& tally = desk_.tally();
    if (record.oversize) {
      scan.outcome = Outcome::refused;
      scan.violations = {too_large(*record.oversize)};
    } else if (held == Sequence{} && (tally.halt || tally.counts.held > 0)) {
      scan.outcome = Outcome::held;
    } else if (auto sighted = desk_.store.quarantine().find(record.payload, source.page)) {
      count_sighting(scan, sighted->entry);
    } else {
      judge(scan);
    }

    desk_.store.append(event_, &desk_.identity);
    if (scan.outcome == Outcome::seen_again && seen_count_ > tally.policy.poison_limit) {
      escalate_if_poisoned(desk_, scan.key);
    }
    const bool struck = !scan.retry && !(scan.violations.empty() && scan.line.coerced.empty());
    if (struck) halt_if_over_rate(desk_);
    return scan;
  }

  std::uint64_t seen_count() const { return seen_count_; }

 private:
  void count_sighting(Scan& scan, Entry& entry) {
    scan.outcome = Outcome::seen_again;
    scan.key = entry.key;
    scan.violations = std::move(entry.violations);
    scan.retry = !scan.source.page.empty() || is_closed(entry.state);
    seen_count_ = entry.seen_count + 1;
  }

  void judge(Scan& scan) {
    desk_.judge(scan.line.record, judgement_, scan.line);
    scan.rules = desk_.rules.hash();
    if (!judgement_.skipped.empty()) {
      scan.outcome = Outcome::skipped;
      scan.skipped_as = judgement_.skipped;
    } else if (judgement_.valid()) {
      scan.outcome = desk_.already_filed() ? Outcome::duplicate : Outcome::accepted;
      scan.ledger_fields = ledger_fields_;
      scan.retry = scan.outcome == Outcome::duplicate && !scan.source.page.empty();
    } else {
      scan.outcome = Outcome::quarantined;
      scan.key = quarantine_key(scan.line.record.payload, scan.source.page);
      scan.violations = std::move(judgement_.violations);
      seen_count_ = 1;
    }
  }

  Desk& desk_;
  const LedgerFields* ledger_fields_;
  Event event_{.at = desk_.now};
  Judgement judgement_;
  std::uint64_t seen_count_ = 0;
};

bool is_reported(const Scan& scan, Report report) {
  if (report == Report::failures) return !scan.violations.empty();
  return report == Report::all || scan.outcome == Outcome::refused;
}

}  // namespace

std::uint64_t Totals::records() const {
  return std::accumulate(by_outcome.begin(), by_outcome.end(), std::uint64_t{0});
}

bool Totals::need_a_person() const {
  return (*this)[Outcome::quarantined] + (*this)[Outcome::seen_again] + (*this)[Outcome::held] > 0;
}

Totals& Totals::operator+=(const Totals& more) {
  for (std::size_t index = 0; index < by_outcome.size(); ++index) {
    by_outcome[index] += more.by_outcome[index];
  }
  return *this;
}

void check_source(const Source& source) {
  constexpr std::size_t kMaxJobBytes = 256;
  constexpr std::size_t kMaxFileNameBytes = 4096;
  if (source.job.size() > kMaxJobBytes)
    fail(Fault::usage, "a job id has at most {} bytes", kMaxJobBytes);
  if (source.file.size() > kMaxFileNameBytes) {
    fail(Fault::usage, "a file name has at most {} bytes", kMaxFileNameBytes);
  }
}

bool take_records(Desk& desk, Submission& submission) {
  Clerk clerk(desk);
  submission.began_after = desk.tally().sequence;
  bool crowded = false;
  for (std::uint64_t taken = 1; !submission.records.empty() && !crowded; ++taken) {
    const Scan& scan = clerk.take(submission.source, RecordBatch::take(submission.records), {});
    add_verdict(submission, scan, clerk.seen_count());
    crowded = taken % kRecordsPerCheck == 0 &&
              (desk.store.crowded() || submission.verdicts.size() > kMaxVerdictBytes);
  }
  if (submission.bookmark) submission.bookmark(desk, submission);
  return crowded;
}

bool judge_held(Desk& desk) {
  const Tally& tally = desk.tally();
  const auto may_judge = [&] { return tally.counts.held > 0 && !tally.halt; };
  if (!may_judge() || desk.room() == Room::exhausted) return false;

  Clerk clerk(desk);
  const std::uint64_t waiting = tally.counts.held;
  for (Sequence read = tally.held_after;
       may_judge() && !desk.store.crowded() && waiting - tally.counts.held < kEventsPerHeldStep;) {
    read = desk.store.journal().visit_block(read + 1, [&](const Event& event) {
      const auto* scan = event.as<Scan>();
      if (scan == nullptr || scan->outcome != Outcome::held || !may_judge()) return;
      clerk.take(scan->source, scan->line.record, event.sequence);
    });
  }
  return true;
}

Violation too_large(const Oversize& oversize) {
  return {"", "too_large", "larger than 1 MiB",
          fmt::format("The record has {}; the limit is 1 MiB. Its SHA-256 is {}.",
                      counted(oversize.length, "byte"), oversize.hash.hex())};
}

void add_verdict(Submission& submission, const Scan& scan, std::uint64_t seen_count) {
  ++submission.totals[scan.outcome];
  if (!is_reported(scan, submission.report)) return;
  JsonWriter row(submission.verdicts);
  report_verdict(row.object(), scan, seen_count);
  row.end_line();
}

void report_verdict(JsonWriter& json, const Scan& scan, std::uint64_t seen_count) {
  const Outcome verdict = scan.outcome == Outcome::seen_again ? Outcome::quarantined : scan.outcome;
  json.number("line", scan.line.record.line).text("verdict", kOutcomeNames.of(verdict));
  json.text_if_any("file", scan.source.file);
  if (verdict == Outcome::accepted || verdict == Outcome::duplicate) {
    json.text("ledger_key", scan.line.ledger_key);
  }
  if (!scan.line.coerced.empty()) json.texts("coerced", scan.line.coerced);
  json.text_if_any("skipped_as", scan.skipped_as);
  if (verdict == Outcome::quarantined) {
    json.text("quarantine_key", scan.key.hex()).number("seen_count", seen_count);
  }
  if (!scan.violations.empty()) report_violations(json, scan.violations);
}

}  // namespace redtag
