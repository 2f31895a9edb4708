#pragma once

#include "hub/audit/audit.hpp"
#include "hub/database/worksheet.hpp"

// A bundle is checked by writing these again, so their layout is part of the format version.
namespace redtag::hub {

// What the hub says of an audit, beyond the events.
struct AuditHeading {
  AuditScope scope{};
  std::string by{};
  std::string made_at{};
  // Why the trail may lack something.
  std::vector<std::string> cautions{};
};

void write_audit_report(const AuditHeading& heading, Worksheet& sheet, const ByteSink& sink);
void write_audit_csv(Worksheet& sheet, const ByteSink& sink);

}  // namespace redtag::hub
