#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "agent/protocol/event.hpp"
#include "agent/rules/document.hpp"
#include "agent/rules/ledger_fields.hpp"

namespace redtag {

// Names a ledger line across the fleet.
using LineId = Hash<struct LineTag>;

// What makes two records the same ledger line. The normal form is part of the format version
// (docs/store-format.md). Keep one and reuse it: its buffers are the cost.
class LineIdentity {
 public:
  void compute(const Document& record, const LedgerFields& fields);
  // For a line out of an event. Throws Fault::malformed if `json` does not parse.
  void compute(std::string_view json, const LedgerFields& fields);

  std::string_view ledger_key() const { return ledger_key_; }
  // The first field of the ledger key; by default, the work order.
  std::string_view lead() const { return ledger_key().substr(0, lead_size_); }
  // Equal for two records exactly when they are the same line.
  std::string_view normal_form() const { return normal_form_; }
  LineId id() const { return {sha256({normal_form_})}; }

 private:
  Document scratch_;
  std::string ledger_key_;
  std::size_t lead_size_ = 0;
  std::string normal_form_;
};

CorrectionId correction_id(const std::vector<Line>& lines, const LedgerFields& fields);

}  // namespace redtag
