#include "hub/oversight/alerts.hpp"

#include <fmt/format.h>

#include <cmath>

#include "agent/protocol/topics.hpp"
#include "hub/commands/trail.hpp"
#include "hub/oversight/alert_settings.hpp"
#include "hub/oversight/verify.hpp"
#include "hub/sync/chain.hpp"
#include "hub/sync/station_view.hpp"
#include "hub/trust/authority.hpp"

namespace redtag::hub {
namespace {

// A station frees acked history from 80% on, so past this it has nothing left to free.
constexpr double kNearlyFull = 0.9;
// Twice the room at which a station stops.
constexpr std::uint64_t kLittleStationDisk = std::uint64_t{128} << 20U;
constexpr std::uint64_t kLittleHubDisk = std::uint64_t{512} << 20U;
constexpr std::uint64_t kEscalationsNamed = 20;
constexpr std::chrono::hours kRefusalStands{24};
constexpr std::chrono::minutes kNoticeOverdue{5};

AlertKind kind_of_alert(const Alert& alert) { return kAlertKindNames.find(alert.kind).value(); }

bool can_acknowledge(const Alert& alert) {
  return kind_of_alert(alert) == AlertKind::gap || kind_of_alert(alert) == AlertKind::clash;
}

std::string minute_of(Time time) {
  return format_time(time).substr(0, 16).replace(10, 1, " ") + " UTC";
}

class Lookout {
 public:
  explicit Lookout(Hub& hub)
      : hub_(hub), tables_(hub.database.alerts), settings_(AlertSettings::read(hub.folder)) {}

  std::vector<Alert> look() {
    for (const EnrolledStation& station : hub_.database.stations.all()) {
      at_history(station.id);
      if (!station.revoked) at_station(station);
    }
    at_refusals();
    at_entries();
    at_hub();
    std::ranges::stable_sort(alerts_, {}, kind_of_alert);
    return std::move(alerts_);
  }

 private:
  // `which` tells it from others of its kind on the same station.
  void raise(AlertKind kind, const std::string& station, std::string_view which,
             std::string_view message, const QuarantineKey& entry = {}) {
    const std::string name(kAlertKindNames.of(kind));
    std::string id = name;
    for (const std::string_view part : {std::string_view(station), which}) {
      if (!part.empty()) id += '/' + printable(shortened(part, 100));
    }
    Alert alert{id, name, station, entry, printable(shortened(message, 1000))};
    if (!can_acknowledge(alert) || !tables_.is_acknowledged(id))
      alerts_.push_back(std::move(alert));
  }

  void at_station(const EnrolledStation& station) {
    const std::string& id = station.id;
    const Json report = Json::parse(station.report);
    if (report["damaged"].flag_or()) {
      raise(AlertKind::station_damaged, id, {},
            fmt::format("{} has stopped: {}", id, report["halt"]["cause"].text_or()));
    } else if (state_of(station) == "halted") {
      const std::optional<Halt>& halt = station.tally.halt;
      raise(AlertKind::station_halted, id, halt ? halt->id : "",
            fmt::format("{} is halted: {}", id,
                        halt ? halt->cause : report["halt"]["cause"].text_or()));
    }
    if (station.heard_at != Time{} && !station.online(now_) &&
        now_ - station.heard_at >= std::chrono::minutes(settings_.silent_minutes)) {
      raise(AlertKind::station_silent, id, {},
            fmt::format("{} has been silent since {}", id, minute_of(station.heard_at)));
    }
    at_room(id, report);
    if (const auto warning = expiry_warning(certificate_end_of(station), now_)) {
      raise(AlertKind::certificate_ending, id, {},
            fmt::format("{}: {}; see `renew`", id, *warning));
    }
  }

  void at_room(const std::string& id, const Json& report) {
    const double full = figure_in(report, "store_bytes").value_or(0) /
                        figure_in(report, "quota_bytes").value_or(NAN);
    const double free = figure_in(report, "free_bytes").value_or(INFINITY);
    if (full >= kNearlyFull) {
      raise(AlertKind::station_nearly_full, id, {},
            fmt::format("the store of {} is {:.0f}% full", id, full * 100));
    } else if (free < kLittleStationDisk) {
      raise(AlertKind::station_nearly_full, id, {},
            fmt::format("the disk of {} has {:.0f} MB left", id, free / 1e6));
    }
  }

  void at_history(const std::string& id) {
    const auto name_of_block = [](const StoredBlock& block) {
      return block.end.hash.hex().substr(0, 12);
    };
    for (const StoredBlock& block : hub_.database.blocks.after_gaps(id)) {
      const Gap gap = gap_before(hub_.database, block);
      raise(AlertKind::gap, id, name_of_block(block),
            fmt::format("the hub lacks events {} to {} of {}; `import` an export that has them",
                        number_of(gap.first), number_of(gap.last), id));
    }
    for (const StoredBlock& block : hub_.database.blocks.in_clashes(id)) {
      raise(AlertKind::clash, id, name_of_block(block),
            fmt::format("{} has two histories after event {}, as after a clone or a restore", id,
                        number_of(block.previous.sequence)));
    }
  }

  void at_refusals() {
    for (const auto& [topic, reason] : tables_.batches_refused_since(now_ - kRefusalStands)) {
      const std::string id = Topic::parse(topic).value_or(Topic{}).station;
      if (!hub_.database.stations.find(id)) continue;
      raise(AlertKind::batch_refused, id, {},
            fmt::format("a batch of {} was refused: {}", id, reason));
    }
  }

  void at_entries() {
    for (const QuarantineKey& key : tables_.first_escalated(kEscalationsNamed)) {
      raise(AlertKind::entry_escalated, {}, key.hex(),
            fmt::format("entry {} is escalated and needs a person", key.hex().substr(0, 12)), key);
    }
    if (const auto all = tables_.count_escalated(); all > kEscalationsNamed) {
      raise(AlertKind::entry_escalated, {}, "more",
            counted(all - kEscalationsNamed, "more entry is", "more entries are") + " escalated");
    }
    const OldEntries old =
        tables_.waiting_since_before(now_ - std::chrono::days(settings_.open_days));
    if (old.count > 0) {
      raise(AlertKind::entry_overdue, {}, {},
            fmt::format("{} been open for more than {}, the oldest since {}",
                        counted(old.count, "entry has", "entries have"),
                        counted(settings_.open_days, "day"), minute_of(old.oldest_at)),
            hub_.database.quarantine.at(old.oldest).key);
    }
    if (const std::uint64_t conflicts = hub_.database.quarantine.conflicts(); conflicts > 0) {
      raise(AlertKind::entry_conflict, {}, {},
            counted(conflicts, "closed entry needs", "closed entries need") +
                " a person; see `list --state conflict`");
    }
  }

  void at_hub() {
    if (const auto finding = last_verify_failure(hub_.folder)) {
      raise(AlertKind::chain_broken, {}, {}, "`verify` failed: " + *finding);
    }
    if (const std::uint64_t free = free_space(hub_.folder.root); free < kLittleHubDisk) {
      raise(AlertKind::hub_nearly_full, {}, {},
            fmt::format("the hub's disk has {} MB left", free / 1'000'000));
    }
    if (const auto warnings = certificate_warnings(hub_); !warnings.empty()) {
      raise(AlertKind::certificate_ending, {}, {}, fmt::format("{}", fmt::join(warnings, ". ")));
    }
    const auto notice = tables_.first_notice();
    if (settings_.webhook && notice && now_ - notice->queued_at > kNoticeOverdue) {
      raise(AlertKind::webhook_failing, {}, {},
            fmt::format("the webhook has yet to take a notice of {}; the hub's log says why",
                        minute_of(notice->queued_at)));
    }
  }

  Hub& hub_;
  AlertTables& tables_;
  AlertSettings settings_;
  Time now_ = hub_.clock.now();
  std::vector<Alert> alerts_;
};

}  // namespace

std::vector<Alert> current_alerts(Hub& hub) {
  std::vector<Alert> alerts;
  hub.database.read([&] { alerts = Lookout(hub).look(); });
  return alerts;
}

void report_alert(JsonWriter& json, const Alert& alert) {
  const bool critical = kind_of_alert(alert) <= AlertKind::station_halted;
  json.text("id", alert.id).text("kind", alert.kind);
  json.text("severity", critical ? "critical" : "warning").text("message", alert.message);
  json.text_if_any("station_id", alert.station);
  if (!alert.entry.empty()) json.text("quarantine_key", alert.entry.hex());
}

void list_alerts(Hub& hub, const Rows& rows) {
  std::map<std::string, Time> raised_at;
  for (const RaisedAlert& raised : hub.database.alerts.raised()) {
    raised_at[raised.alert.id] = raised.raised_at;
  }
  for (const Alert& alert : current_alerts(hub)) {
    rows([&](JsonWriter& json) {
      report_alert(json, alert);
      json.flag("can_acknowledge", can_acknowledge(alert));
      if (raised_at.contains(alert.id)) json.text("raised_at", format_time(raised_at[alert.id]));
    });
  }
}

void acknowledge_alert(Hub& hub, const std::string& id, const Signature& signature) {
  require_signature(signature, true);
  Trail::write(hub, [&](Trail& trail) {
    if (hub.database.alerts.is_acknowledged(id)) return;
    const std::vector<Alert> alerts = current_alerts(hub);
    const auto alert = std::ranges::find(alerts, id, &Alert::id);
    if (alert == alerts.end()) fail(Fault::not_found, "there is no alert {}", shortened(id, 200));
    if (!can_acknowledge(*alert)) {
      fail(Fault::refused, "only a gap or a clash is acknowledged; this alert ends with its cause");
    }
    hub.database.alerts.acknowledge(id);
    trail.note("alert_acknowledged", signature, [&](JsonWriter& json) {
      json.text("alert", id).text("station_id", alert->station).text("message", alert->message);
    });
  });
}

}  // namespace redtag::hub
