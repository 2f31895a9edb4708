#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/rules/coercion.hpp"
#include "agent/rules/confidence.hpp"
#include "agent/rules/ledger_fields.hpp"
#include "agent/rules/schema.hpp"
#include "agent/rules/site_list.hpp"

namespace redtag::rules {

// A page that is no maintenance record, such as a cover sheet.
struct SkippedKind {
  std::string name;
  const Schema* schema;
};

// What a rule set says under `x-redtag`.
struct Settings {
  // Throws Fault::usage, naming the key.
  static Settings read(Value source, const SchemaGraph& graph);

  LedgerFields ledger_fields;
  std::vector<SkippedKind> skipped;
  std::vector<Coercion> coercions;
  std::optional<ConfidenceFloor> confidence;
  std::vector<NamedList> lists;
};

}  // namespace redtag::rules
