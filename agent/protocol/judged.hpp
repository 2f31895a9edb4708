#pragma once

#include <deque>
#include <span>

#include "agent/protocol/event.hpp"
#include "platform/json_writer.hpp"

namespace redtag {

// How many of the lines that a correction's ledger keys had already are shown in the reply.
constexpr std::size_t kExistingLinesShown = 50;

enum class RedriveOutcome { committed, already_committed, invalid };
constexpr auto kRedriveOutcomeNames =
    names_for<RedriveOutcome>("committed", "already_committed", "invalid");

struct Redrive {
  RedriveOutcome outcome{};
  QuarantineKey key{};
  // One for each record, unless the correction is invalid.
  std::vector<std::string> ledger_keys{};
  std::vector<Violation> violations{};
};

// The records of a correction, judged. It borrows them and the rules.
class Judged {
 public:
  Judged(const RuleSet& rules, std::span<const Record> records);
  Judged(const Judged&) = delete;
  Judged& operator=(const Judged&) = delete;

  bool valid() const { return violations_.empty(); }
  // Whether each is JSON, so that it has a line identity.
  bool readable() const { return readable_; }
  const std::vector<Line>& lines() const { return lines_; }
  const std::vector<Violation>& violations() const { return violations_; }

  // `redriven`, or `correction_failed`.
  EntryChange change(const QuarantineKey& key, const Signature& signature) const;
  // `committed` or `invalid`, by the rules; or else `outcome`.
  Redrive result(const QuarantineKey& key) const;
  Redrive result(const QuarantineKey& key, RedriveOutcome outcome) const;

 private:
  const RuleSet& rules_;
  // What the lines borrow.
  std::deque<std::string> texts_;
  std::vector<Line> lines_;
  std::vector<Violation> violations_;
  bool readable_ = true;
};

// Adds the members of a re-drive's row.
void report_redrive(JsonWriter& json, const Redrive& redrive);

}  // namespace redtag
