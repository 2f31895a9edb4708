#pragma once

#include "hub/audit/audit.hpp"

namespace redtag::hub {

// Tells which events an audit asks for by themselves, before those that are tied to them.
class ScopeTest {
 public:
  // Throws Fault::usage.
  explicit ScopeTest(const AuditScope& scope);

  // Whether it asks about records, and not for all that happened in a period.
  bool names_records() const { return !tail_.empty() || !work_order_.empty(); }
  bool in_period(Time time) const { return from_ <= time && time <= to_; }
  bool names(const Line& line, const LedgerFields& fields);

 private:
  bool key_matches(std::string_view ledger_key) const;

  std::string tail_;
  std::string bare_tail_;
  std::string work_order_;
  Time from_ = Time::min();
  Time to_ = Time::max();
  Document document_;
  LineIdentity identity_;
};

}  // namespace redtag::hub
