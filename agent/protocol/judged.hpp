#pragma once

#include <deque>
#include <span>

#include "agent/protocol/event.hpp"

namespace redtag {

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

 private:
  const RuleSet& rules_;
  // What the lines borrow.
  std::deque<std::string> texts_;
  std::vector<Line> lines_;
  std::vector<Violation> violations_;
  bool readable_ = true;
};

}  // namespace redtag
