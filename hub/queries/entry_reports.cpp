#include "agent/protocol/entry_report.hpp"
#include "hub/books/books.hpp"
#include "hub/queries/reports.hpp"

namespace redtag::hub {
namespace {

// A stuck engine can be seen a million times. The first event and the latest tell the story.
constexpr std::uint64_t kSightingsShown = 1000;

bool state_passes(const FleetEntry& entry, const std::string& wanted) {
  if (wanted.empty()) return !is_closed(entry.state);
  if (wanted == "conflict") return entry.conflict;
  return wanted == "all" || wanted == kEntryStateNames.of(entry.state);
}

void report_fleet_entry(JsonWriter& json, const FleetEntry& fleet, const Evidence& evidence,
                        const std::vector<Holding>& holdings) {
  Entry entry;
  entry.key = fleet.key;
  entry.state = fleet.state;
  entry.seen_count = fleet.seen_count;
  entry.failed_corrections = fleet.failed_corrections;
  entry.quarantined_at = evidence.quarantined_at;
  entry.page = evidence.page;
  entry.job = evidence.job;
  entry.violations = evidence.violations;
  report_entry(json, entry);

  // A station whose card was replaced has a holding for each of its chains.
  struct Share {
    std::uint64_t seen_count = 0;
    EntryState state = EntryState::dismissed;
  };
  std::map<std::string, Share> shares;
  for (const Holding& holding : holdings) {
    Share& share = shares[holding.station];
    share.seen_count += holding.sightings + holding.missed;
    share.state = std::min(share.state, holding.state);
  }
  json.flag("conflict", fleet.conflict).array("stations");
  for (const auto& [station, share] : shares) {
    json.object().text("station_id", station).number("seen_count", share.seen_count);
    json.text("state", kEntryStateNames.of(share.state)).end_object();
  }
  json.end_array();
}

void report_corrections(JsonWriter& json, const std::vector<Correction>& corrections) {
  json.array("corrections");
  for (const Correction& correction : corrections) {
    json.object().number("correction", correction.number).text("station_id", correction.station);
    if (correction.overridden) json.flag("override", true);
    json.text("ruling", kRulingNames.of(correction.ruling)).texts("records", correction.records);
    json.end_object();
  }
  json.end_array();
}

// In the order in which the hub received the events, since stations' clocks cannot be compared.
void report_fleet_history(JsonWriter& json, Database& database, const FleetEntry& entry) {
  const std::vector<EventPlace> places = database.quarantine.events(entry.id, kSightingsShown);
  EventReader reader;
  json.array("history");
  for (auto next = places.begin(); next != places.end();) {
    const StoredBlock stored = database.blocks.at(next->block);
    const auto in_block = [&] { return next != places.end() && next->block == stored.id; };
    with_block(database, stored, [&](const Block& block) {
      block.for_each_event(reader, [&](const Event& event) {
        if (!in_block() || next->sequence != event.sequence) return;
        report_history(json.object().text("station_id", stored.station), event);
        json.end_object();
        ++next;
      });
    });
    if (in_block()) fail(Fault::damaged, "an event of entry {} is missing", entry.key.hex());
  }
  json.end_array();
  json.number("history_omitted", database.quarantine.count_events(entry.id) - places.size());
}

}  // namespace

void list_entries(Hub& hub, const EntryFilter& filter, const Rows& rows) {
  const std::string state = lower_case(filter.state);
  if (!state.empty() && state != "all" && state != "conflict" && !kEntryStateNames.find(state)) {
    fail(Fault::usage, "--state must be open, escalated, redriven, dismissed, conflict or all");
  }
  if (!filter.station.empty()) hub.database.stations.at(filter.station);

  QuarantineTables& quarantine = hub.database.quarantine;
  quarantine.each([&](const FleetEntry& entry) {
    if (!state_passes(entry, state)) return;
    const std::vector<Holding> holdings = quarantine.holdings(entry.id);
    if (!filter.station.empty() &&
        std::ranges::count(holdings, filter.station, &Holding::station) == 0) {
      return;
    }
    const Evidence evidence = quarantine.evidence(entry.id).value_or(Evidence{});
    rows([&](JsonWriter& json) { report_fleet_entry(json, entry, evidence, holdings); });
  });
}

void show_entry(Hub& hub, std::string_view key, const Rows& rows) {
  Database& database = hub.database;
  database.read([&] {
    const FleetEntry entry = entry_named(database, key);
    const Evidence evidence = database.quarantine.evidence(entry.id).value_or(Evidence{});
    rows([&](JsonWriter& json) {
      report_fleet_entry(json, entry, evidence, database.quarantine.holdings(entry.id));
      report_record(json.text("rules", evidence.rules.hex()), evidence.record());
      report_corrections(json, database.quarantine.corrections(entry.id));
      report_fleet_history(json, database, entry);
    });
  });
}

PageHash page_of(Hub& hub, std::string_view key) {
  const FleetEntry entry = entry_named(hub.database, key);
  return hub.database.quarantine.evidence(entry.id).value_or(Evidence{}).page;
}

std::string payload_of(Hub& hub, std::string_view key) {
  const FleetEntry entry = entry_named(hub.database, key);
  auto evidence = hub.database.quarantine.evidence(entry.id);
  if (!evidence) fail(Fault::not_found, "the record of entry {} is in a gap", entry.key.hex());
  if (quarantine_key(evidence->payload.bytes, evidence->page) != entry.key) {
    fail(Fault::damaged, "the record of entry {} has been changed; run `verify`", entry.key.hex());
  }
  return std::move(evidence->payload.bytes);
}

}  // namespace redtag::hub
