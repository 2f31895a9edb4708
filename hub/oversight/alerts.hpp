#pragma once

#include "hub/core/hub.hpp"

// What needs a person now (docs/alerts.md). An alert is worked out from the hub's state each time,
// so it stands for exactly as long as its cause.
namespace redtag::hub {

enum class AlertKind {
  chain_broken,
  station_damaged,
  station_halted,
  station_silent,
  station_nearly_full,
  hub_nearly_full,
  batch_refused,
  gap,
  clash,
  entry_conflict,
  entry_escalated,
  entry_overdue,
  certificate_ending,
  webhook_failing
};
constexpr auto kAlertKindNames = names_for<AlertKind>(
    "chain_broken", "station_damaged", "station_halted", "station_silent", "station_nearly_full",
    "hub_nearly_full", "batch_refused", "gap", "clash", "entry_conflict", "entry_escalated",
    "entry_overdue", "certificate_ending", "webhook_failing");

// The most urgent kinds first. Their number is bounded by that of the stations, not the entries.
std::vector<Alert> current_alerts(Hub& hub);

// A row for each: `id`, `kind`, `severity` ("critical" or "warning"), `message`, `can_acknowledge`,
// and where they apply `station_id`, `quarantine_key` and `raised_at`.
void list_alerts(Hub& hub, const Rows& rows);
void report_alert(JsonWriter& json, const Alert& alert);

// Ends the alert of a gap or a clash, which are history and would otherwise stand for ever.
void acknowledge_alert(Hub& hub, const std::string& id, const Signature& signature);

// The alerts and the fleet's figures, for Prometheus.
std::string metrics_text(Hub& hub);

}  // namespace redtag::hub
