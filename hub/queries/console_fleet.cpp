#include "hub/queries/console_queries.hpp"
#include "hub/queries/reports.hpp"
#include "hub/sync/station_view.hpp"

namespace redtag::hub {
namespace {

void report_presence(JsonWriter& json, Hub& hub, const EnrolledStation& station) {
  json.text("station_id", station.id).flag("online", station.online(hub.clock.now()));
  if (station.heard_at != Time{}) json.text("last_heard", format_time(station.heard_at));
  json.number("unsynced", events_to_come(hub.database, station));
  json.number("held", station.tally.counts.held);
}

void report_fleet_row(JsonWriter& json, Hub& hub, const EnrolledStation& station) {
  report_presence(json, hub, station);
  json.text("state", state_of(station)).flag("revoked", station.revoked);
  report_halt(json.texts("groups", station.groups), station);
  json.number("open_entries", station.tally.counts.open_entries);
  if (!station.tally.rules.empty()) json.text("rules", station.tally.rules.hex());
  json.number("pending_commands", hub.database.commands.count_pending(station.id));

  // A station's own word. One odd report must not hide the fleet.
  const Json report = Json::parse(station.report);
  if (const Json title = report["rules_title"]; title.is_text())
    json.text("rules_title", title.text());
  if (const Json window = report["window"]; window.is_object()) {
    json.object("window");
    for (const std::string_view key : {"records", "violations", "allowed"}) {
      json.real(key, figure_in(window, key).value_or(0));
    }
    json.end_object();
  }
  json.array("violations");
  for (const RateSample& sample : hub.database.console.rates(station.id)) {
    json.number({}, sample.violations);
  }
  json.end_array();
}

// Those that may have a record of which the hub knows nothing, or that is not judged yet.
void report_doubtful_stations(JsonWriter& json, Hub& hub) {
  Database& database = hub.database;
  json.array("doubtful_stations");
  for (const EnrolledStation& station : database.stations.all()) {
    const std::size_t gaps = database.blocks.after_gaps(station.id).size();
    const bool silent = !station.revoked && !station.online(hub.clock.now());
    if (!silent && gaps + station.tally.counts.held + events_to_come(database, station) == 0) {
      continue;
    }
    report_presence(json.object(), hub, station);
    json.number("gaps", gaps).end_object();
  }
  json.end_array();
}

void report_lines_of(JsonWriter& json, Database& database, const AircraftQuery& query) {
  const std::uint64_t end = database.ledger.last_cursor() + 1;
  const std::uint64_t before = query.before == 0 ? end : std::min(query.before, end);
  const std::string_view tail = trimmed(query.tail);
  const std::string_view work_order = trimmed(query.work_order);
  std::vector<std::uint64_t> cursors =
      work_order.empty()
          ? database.console.lines_of_tail(tail, before, kRowsOnAPage + 1)
          : database.console.lines_of_work_order(work_order, tail, before, kRowsOnAPage + 1);
  const bool more = cursors.size() > kRowsOnAPage;
  if (more) cursors.pop_back();
  json.flag("more_lines", more).array("lines");
  for (const std::uint64_t cursor : cursors) {
    database.ledger.each_between(cursor - 1, cursor, [&](const ListedLine& line) {
      json.object().text("standing", kStandingNames.of(line.first.standing));
      // As text too, since a browser's parser would round its numbers.
      report_line(json.text("text", line.first.record), line);
      json.end_object();
    });
  }
  json.end_array();
}

}  // namespace

void query_fleet(Hub& hub, JsonWriter& json) {
  hub.database.read([&] {
    json.array("stations");
    for (const EnrolledStation& station : hub.database.stations.all()) {
      report_fleet_row(json.object(), hub, station);
      json.end_object();
    }
    json.end_array();
  });
}

void query_aircraft(Hub& hub, const AircraftQuery& query, JsonWriter& json) {
  if (trimmed(query.tail).empty() && trimmed(query.work_order).empty()) {
    fail(Fault::usage, "give a tail or a work order");
  }
  hub.database.read([&] {
    query_queue(hub, {.tail = query.tail, .work_order = query.work_order}, {}, json);
    json.number("illegible_entries", hub.database.queue.count_illegible());
    report_doubtful_stations(json, hub);
    report_lines_of(json, hub.database, query);
  });
}

}  // namespace redtag::hub
