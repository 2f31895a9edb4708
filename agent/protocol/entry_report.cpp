#include "agent/protocol/entry_report.hpp"

#include <algorithm>

#include "agent/protocol/event_writer.hpp"
#include "agent/rules/candidates.hpp"

namespace redtag {

void report_moment(JsonWriter& json, std::string_view key, const Moment& moment) {
  json.text(key, format_time(moment.time));
  if (!moment.trusted) json.flag(fmt::format("{}_untrusted", key), true);
}

void report_halt(JsonWriter& json, const Halt& halt) {
  json.object("halt").text("id", halt.id).text("cause", halt.cause).text_if_any("by", halt.by);
  report_moment(json, "at", halt.at);
  json.end_object();
}

void report_violations(JsonWriter& json, std::span<const Violation> violations) {
  json.array("error_locations");
  for (auto violation = violations.begin(); violation != violations.end(); ++violation) {
    const auto same_place = [&](const Violation& other) {
      return other.location == violation->location;
    };
    if (std::none_of(violations.begin(), violation, same_place)) json.text({}, violation->location);
  }
  write_errors(json.end_array(), violations);
}

void report_entry(JsonWriter& json, const Entry& entry) {
  json.text("quarantine_key", entry.key.hex()).text("state", kEntryStateNames.of(entry.state));
  json.number("seen_count", entry.seen_count);
  json.number("failed_corrections", entry.failed_corrections);
  json.text("source_page_hash", entry.page.hex()).text_if_any("job", entry.job);
  report_moment(json, "quarantined_at", entry.quarantined_at);
  report_violations(json, entry.violations);
}

void report_record(JsonWriter& json, const Record& record) {
  json.bytes("payload", record.payload).text_if_any("format", record.format);
  json.text_if_any("fields", record.fields).text_if_any("reading", record.reading);
}

void report_candidates(JsonWriter& json, const RuleSet& rules, const Record& record) {
  json.array("candidates");
  for (const Candidate& candidate : candidates(rules, record.json())) {
    json.object().text("location", candidate.location).raw("value", candidate.value).end_object();
  }
  json.end_array();
}

void report_history(JsonWriter& json, const Event& event) {
  json.number("seq", number_of(event.sequence)).text("kind", kind_of(event));
  report_moment(json, "at", event.at);

  const auto* carried = event.as<Carried>();
  if (const Scan* scan = carried != nullptr ? &carried->scan : event.as<Scan>()) {
    json.text_if_any("file", scan->source.file).number("line", scan->line.record.line);
    json.text_if_any("job", scan->source.job);
    if (!scan->rules.empty()) json.text("rules", scan->rules.hex());
    if (scan->held != Sequence{}) json.number("held", number_of(scan->held));
  }
  if (const auto* change = event.as<EntryChange>()) {
    json.text_if_any("by", change->signature.by).text_if_any("reason", change->signature.reason);
    if (!change->rules.empty()) json.text("rules", change->rules.hex());
    if (!change->violations.empty()) report_violations(json, change->violations);
    if (change->lines.empty()) return;
    json.array("records");
    for (const Line& line : change->lines) {
      report_record(json.object(), line.record);
      json.text_if_any("ledger_key", line.ledger_key).end_object();
    }
    json.end_array();
  }
}

}  // namespace redtag
