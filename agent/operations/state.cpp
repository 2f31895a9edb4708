#include "agent/interlock/hooks.hpp"
#include "agent/operations/steps.hpp"
#include "agent/pages/page_store.hpp"
#include "agent/protocol/entry_report.hpp"
#include "agent/station/credentials.hpp"
#include "agent/station/halt.hpp"

namespace redtag {
namespace {

void report_warnings(JsonWriter& json, const Config& config, Desk& desk) {
  std::vector<std::string> warnings;
  if (!desk.now.trusted) {
    warnings.push_back(
        fmt::format("the clock says {}, which cannot be right", format_time(desk.now.time)));
  }
  if (const auto end = certificate_end(desk, config)) {
    json.text("certificate_ends", format_time(*end));
    if (const auto warning = expiry_warning(*end, desk.now.time)) {
      warnings.push_back(*warning + "; renew it at the hub");
    }
  }
  json.texts("warnings", warnings);
}

}  // namespace

void report_state(JsonWriter& json, const Station& station, Desk& desk) {
  const std::optional<Halt>& halt = desk.tally().halt;
  const std::optional<std::string> stoppage = station.stoppage(desk);
  json.text("state", halt || stoppage ? "halted" : "scanning");
  if (stoppage) json.text("stoppage", *stoppage);
  if (halt) {
    report_halt(json, *halt);
  } else if (stoppage) {
    json.object("halt").text("cause", *stoppage).end_object();
  }
}

void report_status(JsonWriter& json, Station& station, Desk& desk) {
  const Tally& tally = desk.tally();
  const Acked acked = desk.store.acked();
  json.text("station_id", station.config().station_id);
  report_state(json, station, desk);
  tally.counts.write(json);
  json.number("unsynced", tally.sequence - acked.position.sequence);
  if (acked.position.sequence != Sequence{}) report_moment(json, "last_synced", acked.at);

  json.object("window").number("records", tally.window.records());
  json.number("violations", tally.window.strikes(Strike::violation));
  json.number("low_confidence", tally.window.strikes(Strike::low_confidence));
  json.number("coercions", tally.window.strikes(Strike::coercion));
  json.number("allowed", tally.policy.threshold.allowed_in(tally.policy.window));
  json.number("ignore_rate", tally.ignore_rate).end_object();
  tally.policy.write(json.object("policy"));
  json.end_object();

  json.text("rules", desk.rules.hash().hex()).text("rules_title", desk.rules.title());
  json.text("journal", tally.journal).number("sequence", number_of(tally.sequence));
  json.number("anchor", number_of(desk.store.anchor().tally.sequence));
  json.number("store_bytes", desk.store.tables().bytes_used());
  json.number("quota_bytes", desk.quota_bytes).number("free_bytes", free_space(desk.folder));
  json.flag("clock_trusted", desk.now.trusted).text("version", REDTAG_VERSION);

  json.number("pages_waiting", PageStore(desk.folder).count_waiting());
  json.number("last_command", tally.last_command);
  report_warnings(json, station.config(), desk);

  for (const auto& report : station.reporters()) report(json);
  if (!station.reporters().empty()) return;
  report_hooks(json, station.config(), station.stop_cause().has_value());
  const std::optional<MqttConfig>& mqtt = station.config().mqtt;
  json.object("link").flag("connected", false);
  json.text("problem", mqtt && !mqtt->url.empty() ? "`redtag run` is not running" : kNoBroker);
  json.end_object();
}

void report_no_store(JsonWriter& json, const Config& config) {
  json.text("station_id", config.station_id).text("state", "scanning").flag("no_store", true);
  Counts{}.write(json);
  json.number("unsynced", 0).text("version", REDTAG_VERSION);
}

void step_status(Step& step) {
  step.add_row([&](JsonWriter& json) { report_status(json, step.station, step.desk); });
}

void step_gate(Step& step) {
  step.add_row([&](JsonWriter& json) { report_state(json, step.station, step.desk); });
}

void step_rules(Step& step) {
  const Json wanted = step.arguments["hash"];
  const RulesHash hash = wanted ? wanted.hash<RulesHash>() : step.desk.rules.hash();
  step.add_row([&](JsonWriter& json) {
    json.text("rules", hash.hex());
    json.bytes("text", wanted ? step.desk.store.rules_text(hash) : step.desk.rules.text());
  });
}

void step_halt(Step& step) {
  const bool changed = !step.desk.tally().halt;
  halt(step.desk, step.signature(true));
  step.add_row([&](JsonWriter& json) {
    report_state(json, step.station, step.desk);
    json.flag("changed", changed);
  });
}

namespace {

struct ResumeCursor {
  bool changed = false;
  Counts before;

  static auto fields(auto& self) { return std::tie(self.changed, self.before); }
};

}  // namespace

void step_resume(Step& step) {
  const Counts& counts = step.desk.tally().counts;
  ResumeCursor cursor{step.desk.tally().halt.has_value(), counts};
  if (step.cursor.empty()) {
    resume(step.desk, step.signature(true), step.arguments["halt_id"].text_or(),
           step.arguments["ignore_rate"].number_or(0));
  } else {
    cursor = from_bytes<ResumeCursor>(step.cursor);
  }

  if (judge_held(step.desk)) {
    step.next = to_bytes(cursor);
    step.total = std::max(cursor.before.held, counts.held);
    step.done = step.total - counts.held;
    return;
  }
  step.add_row([&](JsonWriter& json) {
    report_state(json, step.station, step.desk);
    json.flag("changed", cursor.changed).object("judged");
    json.number("accepted", counts.accepted - cursor.before.accepted);
    json.number("duplicate", counts.duplicate - cursor.before.duplicate);
    json.number("quarantined", counts.quarantined - cursor.before.quarantined);
    json.end_object().number("held", counts.held);
  });
}

}  // namespace redtag
