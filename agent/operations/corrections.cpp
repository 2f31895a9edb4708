#include <set>

#include "agent/formats/correction_text.hpp"
#include "agent/operations/steps.hpp"
#include "agent/station/entries.hpp"
#include "agent/station/ledger.hpp"
#include "agent/station/redrive.hpp"

namespace redtag {
namespace {

void report_existing_lines(JsonWriter& json, Desk& desk, const Redrive& redrive) {
  std::size_t shown = 0;
  json.array("existing_lines");
  for (const std::string& key : std::set(redrive.ledger_keys.begin(), redrive.ledger_keys.end())) {
    if (shown >= kExistingLinesShown) break;
    each_line_under(desk, key, {}, kExistingLinesShown - shown,
                    [&](const Event& event, const Line& line) {
                      const auto* change = event.as<EntryChange>();
                      if (change != nullptr && change->key == redrive.key) return;
                      report_line(json.object(), event, line);
                      json.end_object();
                      ++shown;
                    });
  }
  json.end_array();
}

void advance_bulk(Step& step, BulkRedrive bulk) {
  if (step.cursor.empty()) {
    bulk.until = step.desk.tally().sequence;
  } else {
    const auto earlier = from_bytes<BulkRedrive>(step.cursor);
    bulk.after = earlier.after;
    bulk.until = earlier.until;
  }
  const bool done = bulk.advance(step.desk, [&](const Redrive& redrive) {
    step.add_row([&](JsonWriter& json) {
      report_redrive(json, redrive);
      if (bulk.dry_run) json.flag("dry_run", true);
    });
  });
  if (!done) step.next = to_bytes(bulk);
  step.done = number_of(bulk.after);
  step.total = number_of(bulk.until);
}

}  // namespace

void step_redrive(Step& step) {
  const Signature signature = step.signature(false);
  const NumberedEntry stored = entry_named(step.desk, step.arguments["key"].text());
  FormatOptions options = step.station.config().formats;
  options.rules = step.desk.rules;
  const CorrectionText correction(step.arguments.bytes("record"),
                                  format_named(step.arguments["format"].text_or("jsonl")), options);

  const Redrive result = redrive(step.desk, stored.entry, correction.records(), signature);
  step.add_row([&](JsonWriter& json) {
    report_redrive(json, result);
    if (result.outcome != RedriveOutcome::invalid) report_existing_lines(json, step.desk, result);
  });
}

void step_redrive_all(Step& step) {
  step.signature(false);
  step.station.claim_bulk_redrive();
  advance_bulk(step, {.by = step.by, .reason = step.reason});
}

void step_redrive_preview(Step& step) { advance_bulk(step, {.dry_run = true}); }

bool is_committed_row(std::string_view row) { return row.starts_with(R"({"outcome":"committed")"); }

void step_dismiss(Step& step) {
  const Signature signature = step.signature(true);
  const NumberedEntry stored = entry_named(step.desk, step.arguments["key"].text());
  const bool changed = dismiss(step.desk, stored.entry, signature);
  step.add_row([&](JsonWriter& json) {
    json.text("outcome", changed ? "dismissed" : "already_dismissed");
    json.text("quarantine_key", stored.entry.key.hex());
  });
}

}  // namespace redtag
