#include "agent/service/exposition.hpp"

#include <algorithm>
#include <map>

#include "platform/prometheus.hpp"

namespace redtag {
namespace {

void expose_by_field(Exposition& out, std::string_view name, std::string_view help,
                     const Json& counts) {
  out.family(name, help);
  // Two names may be shown alike, and a repeated series would spoil the whole scrape.
  std::map<std::string, double> sums;
  for (const Json& count : counts.members()) sums[label("field", count.key())] += count.real();
  for (const auto& [labels, sum] : sums) out.sample(labels, sum);
}

double one_if(bool holds) { return holds ? 1 : 0; }

double age_in_seconds(const std::optional<Moment>& then, const Moment& now) {
  if (!then) return 0;
  if (!then->trusted || !now.trusted) return std::numeric_limits<double>::quiet_NaN();
  return std::max(0.0, std::chrono::duration<double>(now.time - then->time).count());
}

void expose_records(Exposition& out, const Json& status) {
  out.single("received_total", "Records taken.", status["received"].real());
  out.family("verdicts_total", "Records by verdict.");
  for (const char* verdict : {"accepted", "duplicate", "quarantined", "refused", "skipped"}) {
    out.sample(label("verdict", verdict), status[verdict].real());
  }
  expose_by_field(out, "schema_violations_total", "Violations by top-level field.",
                  status["violations_by_field"]);
  expose_by_field(out, "coercions_total", "Coercions by top-level field.",
                  status["coercions_by_field"]);
  out.single("low_confidence_total", "Records quarantined only for low confidence.",
             status["low_confidence"].real());
  out.single("held_records", "Records that wait for a resume.", status["held"].real());
  out.single("open_entries", "Open and escalated entries.", status["open_entries"].real());
}

void expose_state(Exposition& out, bool halted, bool damaged) {
  out.single("halted", "1 while scanning is not allowed, for any cause.", one_if(halted));
  out.single("store_damaged", "1 while the store waits for a salvage.", one_if(damaged));
}

void expose_halt(Exposition& out, const Json& status) {
  const Json window = status["window"];
  expose_state(out, status["state"].text() == "halted", false);
  out.single("window_records", "Records in the halt window.", window["records"].real());
  out.single("window_violations", "Violations in the halt window.", window["violations"].real());
  out.single("window_allowed_violations", "It halts above this.", window["allowed"].real());
  out.single("window_violation_ratio", "The share of violations in the halt window.",
             window["violations"].real() / std::max(window["records"].real(), 1.0));
}

void expose_scanner(Exposition& out, const Json& status) {
  const Json interlock = status["interlock"];
  out.single("interlock_failed", "1 while a program of the interlock fails.",
             one_if(interlock["problem"] || interlock["while_scanning"]["problem"]));
  double failing = 0;
  for (const Json& folder : status["hot_folders"].elements()) {
    failing += one_if(folder["problem"].is_text());
  }
  out.single("failing_hot_folders", "Hot folders that report a problem.", failing);
}

void expose_health(Exposition& out, const Json& status) {
  out.single("unsynced_events", "Events that the hub has not acked.", status["unsynced"].real());
  out.single("broker_connected", "1 while connected to the broker.",
             one_if(status["link"]["connected"].flag_or()));
  out.single("refused_messages_total", "Acks and commands that failed their checks.",
             status["link"]["refused_messages"].real());
  out.single("store_used_bytes", "The store's pages in use.", status["store_bytes"].real());
  out.single("store_quota_bytes", "Intake stops here.", status["quota_bytes"].real());
  out.single("disk_free_bytes", "Free on the store's disk.", status["free_bytes"].real());
  out.single("clock_trusted", "0 while the clock cannot be right.",
             one_if(status["clock_trusted"].flag_or()));
  out.single("reload_failed", "1 if the last reload was refused.",
             one_if(status["reload_problem"].is_text()));
  if (const auto end = parse_time(status["certificate_ends"].text_or())) {
    out.single("certificate_end_timestamp_seconds", "When the station's certificate expires.",
               std::chrono::duration<double>(end->time_since_epoch()).count());
  }
}

}  // namespace

std::string exposition_of_damage() {
  Exposition out;
  expose_state(out, true, true);
  return out.take();
}

std::string exposition_of(const Json& status, const Ages& ages) {
  Exposition out;
  out.family("info", "The station, its release and its rules.");
  out.sample(fmt::format("{},{},{}", label("station_id", status["station_id"].text()),
                         label("version", status["version"].text()),
                         label("rules", status["rules"].text())),
             1);
  expose_records(out, status);
  expose_halt(out, status);
  expose_scanner(out, status);
  expose_health(out, status);
  out.single("oldest_unsynced_age_seconds", "The age of the first event that is not acked.",
             age_in_seconds(ages.oldest_unsynced, ages.now));
  out.single("oldest_open_entry_age_seconds", "The age of the first entry in the queue.",
             age_in_seconds(ages.oldest_open, ages.now));
  return out.take();
}

}  // namespace redtag
