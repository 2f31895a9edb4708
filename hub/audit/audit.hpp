#pragma once

#include "hub/core/hub.hpp"

// The trail of a tail, a work order or a period, from page to ledger line (docs/audit.md).
namespace redtag::hub {

// As a person typed it. A record must meet all that is given, and something must be.
struct AuditScope {
  std::string tail{};
  std::string work_order{};
  // UTC, as "2027-03-01" or "2027-03-01T12:00:00.000Z". Both ends are included.
  std::string from{};
  std::string to{};
};

enum class AuditFormat { report, csv, bundle };
constexpr auto kAuditFormatNames = names_for<AuditFormat>("report", "csv", "bundle");
constexpr auto kAuditExtensions = names_for<AuditFormat>(".txt", ".csv", ".tar");
constexpr auto kAuditContentTypes = names_for<AuditFormat>(
    "text/plain; charset=utf-8", "text/csv; charset=utf-8", "application/x-tar");

using ByteSink = std::function<void(std::string_view bytes)>;

// Throws Fault::usage for a wrong scope, before anything reaches `sink`. It reads every block, so
// it takes seconds for millions of events: a server runs it on a thread with a Hub of its own.
// Memory stays bounded. Returns how many steps the trail has.
std::uint64_t write_audit(Hub& hub, const AuditScope& scope, AuditFormat format,
                          std::string_view by, const ByteSink& sink);

// Needs no hub. `hub_key`, if given, must be the key that sealed the bundle. Gives one row, or
// throws Fault::damaged or Fault::malformed.
void verify_bundle(const Path& file, const std::optional<PublicKey>& hub_key, const Rows& rows);

}  // namespace redtag::hub
