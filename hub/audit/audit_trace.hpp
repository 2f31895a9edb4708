#pragma once

#include "hub/audit/audit_scope.hpp"
#include "hub/books/ledger.hpp"
#include "hub/database/worksheet.hpp"

namespace redtag::hub {

// Fills `sheet` with the events in scope, and with all that belong to the same entries and ledger
// lines, whenever they happened. It reads nothing but the folded blocks, and finds the same in any
// part of them that includes those it asked for: that is how a bundle is checked. With a `ledger`,
// it also notes how each line stands.
void trace_audit(Database& database, const AuditScope& scope, Ledger* ledger, Worksheet& sheet);

}  // namespace redtag::hub
