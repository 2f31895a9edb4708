#include <map>

#include "agent/protocol/entry_report.hpp"
#include "hub/books/quarantine.hpp"
#include "hub/commands/rollout.hpp"
#include "hub/queries/console_queries.hpp"
#include "hub/queries/reports.hpp"

namespace redtag::hub {
namespace {

// Records choose their own keys, so causes have no natural bound.
constexpr std::size_t kCausesListed = 200;
constexpr std::size_t kListedTextBytes = 200;
constexpr std::size_t kListedErrors = 3;

struct Waiting {
  std::uint64_t count = 0;
  Time since = Time::max();
};
using WaitingBy = std::map<std::string, Waiting, std::less<>>;

void add_waiting(WaitingBy& groups, std::string_view name, const Waiting& more) {
  auto group = groups.find(name);
  if (group == groups.end()) group = groups.emplace(name, Waiting{}).first;
  group->second = {group->second.count + more.count, std::min(group->second.since, more.since)};
}

void report_listed(JsonWriter& json, Database& database, Queue& queue, const FleetEntry& entry) {
  const Evidence evidence = database.quarantine.evidence(entry.id).value_or(Evidence{});
  const Subject subject = queue.subject_of(evidence.record().json());
  json.text("quarantine_key", entry.key.hex()).text("state", kEntryStateNames.of(entry.state));
  json.flag("conflict", entry.conflict).number("seen_count", entry.seen_count);
  report_moment(json, "quarantined_at", evidence.quarantined_at);
  json.text("station_id", evidence.station).text("tail", shortened(subject.tail, kListedTextBytes));
  json.text("work_order", shortened(subject.work_order, kListedTextBytes));
  const std::span<const Violation> violations = evidence.violations;
  report_violations(json, violations.first(std::min(violations.size(), kListedErrors)));
  json.number("error_count", violations.size());
}

void report_field_types(JsonWriter& json, const RuleSet& rules) {
  constexpr auto kKinds =
      names_for<FieldType::Kind>("string", "integer", "number", "boolean", "other");
  json.array("field_types");
  for (const std::string& field : rules.fields()) {
    const FieldType type = rules.type_of(field).value_or(FieldType{});
    json.object().text("name", field).text("type", kKinds.of(type.kind));
    json.flag("required", type.required).end_object();
  }
  json.end_array();
}

}  // namespace

void query_causes(Hub& hub, const QueueFilter& filter, JsonWriter& json) {
  std::uint64_t total = 0;
  WaitingBy by_mix;
  hub.database.queue.each_causes(match_for(filter), [&](const auto& row) {
    add_waiting(by_mix, row.second, {1, row.first});
    ++total;
  });
  WaitingBy by_cause;
  for (const auto& [mix, waiting] : by_mix) {
    for (std::string_view rest = std::string_view(mix).substr(1); !rest.empty();) {
      add_waiting(by_cause, take_line(rest), waiting);
    }
  }

  std::vector<std::pair<std::string_view, Waiting>> causes(by_cause.begin(), by_cause.end());
  std::ranges::stable_sort(causes, {}, [](const auto& cause) { return cause.second.since; });
  causes.resize(std::min(causes.size(), kCausesListed));
  json.number("total", total).array("causes");
  for (const auto& [cause, waiting] : causes) {
    json.object().text("cause", cause).number("count", waiting.count);
    json.text("oldest", format_time(waiting.since)).end_object();
  }
  json.end_array().number("causes_omitted", by_cause.size() - causes.size());
}

void query_queue(Hub& hub, const QueueFilter& filter, std::string_view after, JsonWriter& json) {
  Database& database = hub.database;
  database.read([&] {
    std::optional<QueuePlace> start;
    if (!after.empty()) {
      const std::uint64_t id = entry_named(database, after).id;
      start = {waiting_since(database, id, database.quarantine.evidence(id).value_or(Evidence{})),
               id};
    }
    auto places = database.queue.after(match_for(filter), start, kRowsOnAPage + 1);
    const bool more = places.size() > kRowsOnAPage;
    if (more) places.pop_back();
    Queue queue(database);
    json.flag("more", more).array("entries");
    for (const QueuePlace& place : places) {
      report_listed(json.object(), database, queue, database.quarantine.at(place.entry));
      json.end_object();
    }
    json.end_array();
  });
}

std::string entry_version(Database& database, const FleetEntry& entry) {
  std::string facts = to_bytes(std::tie(entry.state, entry.conflict, entry.failed_corrections));
  for (const Correction& each : database.quarantine.corrections(entry.id)) {
    facts += kRulingNames.of(each.ruling);
  }
  return to_hex(std::string_view(sha256({entry.key.bytes(), facts}).data(), 8));
}

void query_entry(Hub& hub, std::string_view key, JsonWriter& json) {
  Database& database = hub.database;
  database.read([&] {
    const FleetEntry entry = entry_named(database, key);
    show_entry(hub, key, [&](const Fill& fill) { fill(json); });
    json.text("version", entry_version(database, entry));
    const auto evidence = database.quarantine.evidence(entry.id);
    if (!evidence) return;
    const Subject subject = Queue(database).subject_of(evidence->record().json());
    json.text("tail", shortened(subject.tail, kListedTextBytes));
    json.text("work_order", shortened(subject.work_order, kListedTextBytes));
    // The evidence must show even when it cannot be judged.
    std::optional<RuleSet> rules;
    try {
      rules = rules_of(hub, evidence->station);
    } catch (const Error& error) {
      json.text("rules_problem", error.what());
      return;
    }
    report_field_types(json.text_if_any("confidence_field", rules->confidence_field()), *rules);
    report_candidates(json, *rules, evidence->record());
  });
}

}  // namespace redtag::hub
