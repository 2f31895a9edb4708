#pragma once

#include "hub/audit/audit_text.hpp"

// An audit with the blocks and signatures that it rests on, as a tar file (docs/audit.md).
namespace redtag::hub {

// Its members, in their order. Rule sets and pages follow these, and the seal ends it.
constexpr std::string_view kBundleManifest = "manifest.json";
constexpr std::string_view kBundleReport = "report.txt";
constexpr std::string_view kBundleCsv = "trail.csv";
constexpr std::string_view kBundleLedger = "ledger.jsonl";
constexpr std::string_view kBundleIndex = "blocks.jsonl";
constexpr std::string_view kBundleBlocks = "blocks.zst";
constexpr std::string_view kBundleRules = "rules/";
constexpr std::string_view kBundlePages = "pages/";
constexpr std::string_view kBundleSeal = "seal.jws";

void write_bundle(Hub& hub, const AuditHeading& heading, Worksheet& sheet, const ByteSink& sink);

// Visits each `enrolled` event of the hub's trail. They say which key is which station's.
void each_enrolment(Database& database,
                    const std::function<void(const StoredBlock&, const Json& event)>& visit);

}  // namespace redtag::hub
