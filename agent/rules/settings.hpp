#pragma once

#include <string>

#include "agent/rules/ledger_fields.hpp"
#include "agent/rules/schema.hpp"

namespace redtag::rules {

// What a rule set says under `x-redtag`.
struct Settings {
  // Throws Fault::usage, naming the key.
  static Settings read(Value source, const SchemaGraph& graph);

  LedgerFields ledger_fields;
};

}  // namespace redtag::rules
