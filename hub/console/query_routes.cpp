#include "hub/console/downloads.hpp"
#include "hub/oversight/alerts.hpp"
#include "hub/queries/console_queries.hpp"
#include "hub/queries/reports.hpp"
#include "hub/trust/users.hpp"
#include "platform/prometheus.hpp"

namespace redtag::hub {
namespace {

QueueFilter filter_in(const Call& call) {
  return {.tail = call.parameter("tail"),
          .work_order = call.parameter("work_order"),
          .field = call.parameter("field"),
          .station = call.parameter("station"),
          .cause = call.parameter("cause"),
          .state = call.parameter("state"),
          .illegible = call.number("illegible") != 0};
}

HttpResponse get_fleet(Hub& hub, const Call& /*call*/) {
  return json_response([&](JsonWriter& json) { query_fleet(hub, json); });
}

HttpResponse get_causes(Hub& hub, const Call& call) {
  return json_response([&](JsonWriter& json) { query_causes(hub, filter_in(call), json); });
}

HttpResponse get_entries(Hub& hub, const Call& call) {
  return json_response(
      [&](JsonWriter& json) { query_queue(hub, filter_in(call), call.parameter("after"), json); });
}

HttpResponse get_entry(Hub& hub, const Call& call) {
  return json_response([&](JsonWriter& json) {
    query_entry(hub, call.id, json);
    json.text("page_image", image_status(hub, page_of(hub, call.id)));
  });
}

HttpResponse get_aircraft(Hub& hub, const Call& call) {
  const AircraftQuery query{call.parameter("tail"), call.parameter("work_order"),
                            call.number("before")};
  return json_response([&](JsonWriter& json) { query_aircraft(hub, query, json); });
}

HttpResponse get_command(Hub& hub, const Call& call) {
  return json_response(
      [&](JsonWriter& json) { report_command(json, hub.database.commands.at(call.id_number())); });
}

HttpResponse get_alerts(Hub& hub, const Call& /*call*/) {
  return list_response("alerts", [&](const Rows& rows) { list_alerts(hub, rows); });
}

HttpResponse get_metrics(Hub& hub, const Call& /*call*/) {
  return {.content_type = kMetricsContentType, .body = metrics_text(hub)};
}

HttpResponse get_users(Hub& hub, const Call& /*call*/) {
  return list_response("users", [&](const Rows& rows) { list_users(hub, rows); });
}

}  // namespace

std::vector<Route> query_routes() {
  const std::vector<std::string_view> filter{"tail",  "work_order", "field",    "station",
                                             "cause", "state",      "illegible"};
  std::vector<std::string_view> paged_filter = filter;
  paged_filter.emplace_back("after");
  const std::vector<std::string_view> audit{"tail", "work_order", "from", "to", "format"};
  return {
      {"GET", "/api/v1/fleet", Role::viewer, get_fleet},
      {"GET", "/api/v1/causes", Role::viewer, get_causes, filter},
      {"GET", "/api/v1/entries", Role::viewer, get_entries, paged_filter},
      {"GET", "/api/v1/entries/{key}", Role::viewer, get_entry},
      {"GET", "/api/v1/entries/{key}/payload", Role::viewer, get_payload},
      {"GET", "/api/v1/pages/{hash}", Role::viewer, get_page},
      {"GET", "/api/v1/aircraft", Role::viewer, get_aircraft, {"tail", "work_order", "before"}},
      {"GET", "/api/v1/commands/{id}", Role::viewer, get_command},
      {"GET", "/api/v1/alerts", Role::viewer, get_alerts},
      {"GET", "/api/v1/audit", Role::viewer, get_audit, audit, Lane::long_jobs},
      {"GET", "/metrics", Role::viewer, get_metrics},
      {"GET", "/api/v1/users", Role::admin, get_users},
  };
}

}  // namespace redtag::hub
