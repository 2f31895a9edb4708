#include "hub/oversight/alerts.hpp"
#include "hub/sync/station_view.hpp"
#include "platform/prometheus.hpp"

namespace redtag::hub {
namespace {

double seconds_of(Milliseconds time) { return std::chrono::duration<double>(time).count(); }

void expose_alerts(Exposition& out, const std::vector<Alert>& alerts) {
  // Each kind has a series even at zero, so that a rule can tell "none" from "not scraped".
  std::map<std::pair<std::string_view, std::string_view>, double> counts;
  for (const std::string_view kind : kAlertKindNames.names) counts[{kind, ""}] = 0;
  for (const Alert& alert : alerts) ++counts[{alert.kind, alert.station}];
  out.family("hub_alerts", "Alerts that stand, by kind and station.");
  for (const auto& [labels, count] : counts) {
    out.sample(label("kind", labels.first) + ',' + label("station_id", labels.second), count);
  }
}

void expose_stations(Exposition& out, Hub& hub) {
  std::vector<EnrolledStation> stations = hub.database.stations.all();
  std::erase_if(stations, [](const EnrolledStation& station) { return station.revoked; });
  const auto each = [&](std::string_view name, std::string_view help, auto value_of) {
    out.family(name, help);
    for (const EnrolledStation& station : stations) {
      out.sample(label("station_id", station.id), static_cast<double>(value_of(station)));
    }
  };
  using Each = const EnrolledStation&;
  each("hub_station_online", "1 while its heartbeat comes.",
       [&](Each station) { return station.online(hub.clock.now()); });
  each("hub_station_halted", "1 while it may not scan.",
       [](Each station) { return state_of(station) == "halted"; });
  each("hub_station_heard_timestamp_seconds", "Its last heartbeat, or 0.",
       [](Each station) { return seconds_of(station.heard_at.time_since_epoch()); });
  each("hub_station_received_total", "Records that it has taken.",
       [](Each station) { return station.tally.counts.received(); });
  each("hub_station_quarantined_total", "Records that it has quarantined.",
       [](Each station) { return station.tally.counts.quarantined; });
  each("hub_station_held_records", "Records that wait for a resume.",
       [](Each station) { return station.tally.counts.held; });
  each("hub_station_unsynced_events", "Events that it has reported and the hub lacks.",
       [&](Each station) { return events_to_come(hub.database, station); });
  each("hub_station_rejected_messages_total", "Its messages that were set aside.",
       [](Each station) { return station.rejected; });
}

void expose_queue(Exposition& out, Hub& hub) {
  AlertTables& tables = hub.database.alerts;
  out.family("hub_entries", "Entries that wait for a person.");
  out.sample(label("state", "open"), static_cast<double>(tables.count_open()));
  out.sample(label("state", "escalated"), static_cast<double>(tables.count_escalated()));
  const Time now = hub.clock.now();
  const OldEntries old = tables.waiting_since_before(now);
  out.single("hub_oldest_entry_age_seconds", "How long the oldest of them has waited.",
             old.count == 0 ? 0 : seconds_of(now - old.oldest_at));
  out.single("hub_webhook_notices", "Notices that the webhook has yet to take.",
             static_cast<double>(tables.count_notices()));
}

}  // namespace

std::string metrics_text(Hub& hub) {
  Exposition out;
  hub.database.read([&] {
    expose_alerts(out, current_alerts(hub));
    expose_stations(out, hub);
    expose_queue(out, hub);
  });
  out.single("hub_disk_free_bytes", "Free on the hub's disk.",
             static_cast<double>(free_space(hub.folder.root)));
  return out.take();
}

}  // namespace redtag::hub
