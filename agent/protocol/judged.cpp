#include "agent/protocol/judged.hpp"

#include <fmt/core.h>

#include "agent/protocol/entry_report.hpp"
#include "agent/protocol/line_identity.hpp"

namespace redtag {

Judged::Judged(const RuleSet& rules, std::span<const Record> records) : rules_(rules) {
  Document document;
  LineIdentity identity;
  for (const Record& record : records) {
    Judgement judgement = rules.judge(record.json(), document);
    if (!judgement.skipped.empty()) {
      judgement.violations = {{"", "not_a_record", "not a record",
                               fmt::format("The rules take this for a {}, which is not filed.",
                                           printable(judgement.skipped))}};
    }
    Line& line = lines_.emplace_back(Line{record});
    if (document.parse(judgement.coerced.empty() ? record.json() : judgement.coerced_json)) {
      readable_ = false;
    } else {
      identity.compute(document, rules.ledger_fields());
      line.ledger_key = texts_.emplace_back(identity.ledger_key());
      line.coerced = std::move(judgement.coerced);
      line.coerced_json = texts_.emplace_back(std::move(judgement.coerced_json));
    }
    for (Violation& violation : judgement.violations) {
      if (records.size() > 1) violation.message.insert(0, fmt::format("Line {}: ", record.line));
      if (violations_.size() < kMaxViolations) violations_.push_back(std::move(violation));
    }
  }
}

EntryChange Judged::change(const QuarantineKey& key, const Signature& signature) const {
  const LedgerFields& fields = rules_.ledger_fields();
  return {.change = valid() ? Change::redriven : Change::correction_failed,
          .key = key,
          .signature = signature,
          .rules = rules_.hash(),
          .ledger_fields = fields == LedgerFields{} ? nullptr : &fields,
          .lines = lines_,
          .violations = violations_};
}

Redrive Judged::result(const QuarantineKey& key) const {
  return result(key, valid() ? RedriveOutcome::committed : RedriveOutcome::invalid);
}

Redrive Judged::result(const QuarantineKey& key, RedriveOutcome outcome) const {
  if (outcome == RedriveOutcome::invalid) return {outcome, key, {}, violations_};
  Redrive filed{outcome, key};
  for (const Line& line : lines_) filed.ledger_keys.emplace_back(line.ledger_key);
  return filed;
}

void report_redrive(JsonWriter& json, const Redrive& redrive) {
  json.text("outcome", kRedriveOutcomeNames.of(redrive.outcome));
  json.text("quarantine_key", redrive.key.hex());
  if (redrive.outcome == RedriveOutcome::invalid)
    return report_violations(json, redrive.violations);
  json.text("ledger_key", redrive.ledger_keys.front()).texts("ledger_keys", redrive.ledger_keys);
}

}  // namespace redtag
