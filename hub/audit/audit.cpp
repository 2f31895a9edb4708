#include "hub/audit/audit.hpp"

#include "hub/audit/audit_trace.hpp"
#include "hub/audit/bundle.hpp"
#include "hub/sync/chain.hpp"

namespace redtag::hub {
namespace {

constexpr std::size_t kAuditChunkBytes = std::size_t{64} * 1024;

// What the hub lacks could be about anything, so these hold for every scope.
std::vector<std::string> cautions_of(Hub& hub) {
  std::vector<std::string> cautions;
  for (const EnrolledStation& station : hub.database.stations.all()) {
    for (const StoredBlock& block : hub.database.blocks.after_gaps(station.id)) {
      const Gap gap = gap_before(hub.database, block);
      cautions.push_back(fmt::format("the hub lacks events {} to {} of {}", number_of(gap.first),
                                     number_of(gap.last), station.id));
    }
    const auto synced = hub.database.blocks.furthest(station.tally.origin);
    const Sequence held = synced.value_or(StoredBlock{}).end.sequence;
    if (held < station.tally.sequence) {
      cautions.push_back(fmt::format("{} has not synced {}", station.id,
                                     counted(station.tally.sequence - held, "event")));
    } else if (!station.revoked && !station.online(hub.clock.now())) {
      const Time last = std::max(station.heard_at, synced.value_or(StoredBlock{}).received_at);
      cautions.push_back(last == Time{} ? station.id + " has never reported"
                                        : fmt::format("{} has not reported since {}", station.id,
                                                      format_time(last)));
    }
  }
  return cautions;
}

}  // namespace

std::uint64_t write_audit(Hub& hub, const AuditScope& scope, AuditFormat format,
                          std::string_view by, const ByteSink& sink) {
  require_signature({by, {}}, false);
  std::string chunk;
  const ByteSink gather = [&](std::string_view bytes) {
    chunk += bytes;
    if (chunk.size() >= kAuditChunkBytes) sink(std::exchange(chunk, {}));
  };
  Worksheet sheet;
  hub.database.read([&] {
    const AuditHeading heading{scope, printable(by), format_time(hub.clock.now()),
                               cautions_of(hub)};
    Ledger ledger(hub.database);
    trace_audit(hub.database, scope, &ledger, sheet);
    if (format == AuditFormat::report) write_audit_report(heading, sheet, gather);
    if (format == AuditFormat::csv) write_audit_csv(sheet, gather);
    if (format == AuditFormat::bundle) write_bundle(hub, heading, sheet, gather);
  });
  if (!chunk.empty()) sink(chunk);
  return sheet.steps();
}

}  // namespace redtag::hub
