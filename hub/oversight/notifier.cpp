#include "hub/oversight/notifier.hpp"

#include <condition_variable>

#include "hub/oversight/alerts.hpp"
#include "platform/log.hpp"

namespace redtag::hub {
namespace {

constexpr Milliseconds kBetweenLooks{2000};
constexpr Milliseconds kLongestBackOff = std::chrono::minutes(5);
// After the hub itself was down, every station looks silent until its next heartbeat.
constexpr Milliseconds kTimeToHearStations = std::chrono::minutes(2);

}  // namespace

void Notifier::step(const std::stop_token& stop) {
  const AlertSettings settings = AlertSettings::read(hub_.folder);
  note_changes(settings);
  if (settings.webhook) deliver(*settings.webhook, stop);
}

void Notifier::note_changes(const AlertSettings& settings) {
  AlertTables& tables = hub_.database.alerts;
  const bool has_webhook = settings.webhook.has_value();
  const bool just_started = hub_.clock.uptime() - started_ < kTimeToHearStations;

  std::map<std::string, RaisedAlert> gone;
  for (const RaisedAlert& raised : tables.raised()) gone[raised.alert.id] = raised;
  std::vector<RaisedAlert> news;
  for (Alert& alert : current_alerts(hub_)) {
    if (const auto known = gone.extract(alert.id)) {
      if (has_webhook && !known.mapped().noticed)
        news.push_back({alert, known.mapped().raised_at, true});
    } else if (!just_started || alert.kind != kAlertKindNames.of(AlertKind::station_silent)) {
      news.push_back({std::move(alert), hub_.clock.now(), has_webhook});
    }
  }
  if (gone.empty() && news.empty()) return;

  hub_.database.write([&] {
    for (const auto& [id, raised] : gone) {
      tables.clear(id);
      tell(raised, "cleared", raised.noticed);
    }
    for (const RaisedAlert& raised : news) {
      tables.save(raised);
      tell(raised, "raised", raised.noticed);
    }
  });
}

void Notifier::tell(const RaisedAlert& raised, std::string_view change, bool to_webhook) {
  log(change == "raised" ? LogLevel::warning : LogLevel::info, fmt::format("alert.{}", change),
      raised.alert.message);
  if (!to_webhook) return;
  const Time now = hub_.clock.now();
  const std::string body = json_object([&](JsonWriter& json) {
    json.text("notice", to_hex(random_bytes(16))).text("change", change);
    json.text("at", format_time(now)).text("raised_at", format_time(raised.raised_at));
    report_alert(json, raised.alert);
  });
  hub_.database.alerts.add_notice(now, body);
}

void Notifier::deliver(const Webhook& webhook, const std::stop_token& stop) {
  const Milliseconds start = hub_.clock.uptime();
  if (start < next_attempt_) return;
  // A long queue must not keep new alerts from being seen.
  while (!stop.stop_requested() && hub_.clock.uptime() - start < 5 * kBetweenLooks) {
    const auto notice = hub_.database.alerts.first_notice();
    if (!notice) return;
    if (const auto problem = webhook.post(notice->body, stop)) {
      back_off_ = std::clamp(2 * back_off_, kBetweenLooks, kLongestBackOff);
      next_attempt_ = hub_.clock.uptime() + back_off_;
      return log(LogLevel::warning, "webhook.failed",
                 fmt::format("{}; trying again in {} s", *problem, back_off_.count() / 1000));
    }
    back_off_ = {};
    hub_.database.write([&] { hub_.database.alerts.remove_notice(notice->number); });
  }
}

std::jthread watch_alerts(const Folder& folder) {
  AlertSettings::read(folder);
  return std::jthread(
      [hub = std::make_shared<Hub>(folder.root, system_clock())](const std::stop_token& stop) {
        Notifier notifier(*hub);
        std::mutex unshared;
        std::unique_lock lock(unshared);
        while (!stop.stop_requested()) {
          try {
            notifier.step(stop);
          } catch (const std::exception& failure) {
            log(LogLevel::error, "alerts.failed", failure.what());
          }
          std::condition_variable_any().wait_for(lock, stop, kBetweenLooks, [] { return false; });
        }
      });
}

}  // namespace redtag::hub
