#include "agent/protocol/event_writer.hpp"

namespace redtag {
namespace {

template <typename AnyHash>
void write_hash(JsonWriter& json, std::string_view key, const AnyHash& hash) {
  if (!hash.empty()) json.text(key, hash.hex());
}

void write_signature(JsonWriter& json, const Signature& signature) {
  json.text_if_any("by", signature.by).text_if_any("reason", signature.reason);
}

void write_ledger_fields(JsonWriter& json, const LedgerFields* fields) {
  if (fields == nullptr) return;
  json.object("ledger_fields").texts("key", fields->key);
  json.texts("part_numbers", fields->part_numbers).texts("ignored", fields->ignored).end_object();
}

// The ledger key follows the payload because it repeats a part of it, which zstd then finds near.
void write_line(JsonWriter& json, const Line& line) {
  const Record& record = line.record;
  json.number("line", record.line);
  if (record.oversize) {
    json.number("length", record.oversize->length).text("sha256", record.oversize->hash.hex());
    return;
  }
  json.bytes("payload", record.payload);
  if (!record.format.empty()) json.text("format", record.format).bytes("fields", record.fields);
  if (!record.reading.empty()) json.bytes("reading", record.reading);
  if (!line.ledger_key.empty()) json.text("ledger_key", line.ledger_key);
  if (!line.coerced.empty()) {
    json.texts("coerced", line.coerced).bytes("coerced_json", line.coerced_json);
  }
  if (line.duplicate) json.flag("duplicate", true);
}

void write_change(JsonWriter& json, const EntryChange& change) {
  json.text("quarantine_key", change.key.hex());
  write_signature(json, change.signature);
  write_hash(json, "rules", change.rules);
  write_ledger_fields(json, change.ledger_fields);
  if (change.change == Change::closed) json.text("state", kEntryStateNames.of(change.closed_as));
  if (!change.violations.empty()) write_errors(json, change.violations);
  if (change.lines.empty()) return;
  json.array("records");
  for (const Line& line : change.lines) {
    write_line(json.object(), line);
    json.end_object();
  }
  json.end_array();
}

void write_carried_state(JsonWriter& json, const Carried& carried) {
  json.text("quarantined_at", format_time(carried.quarantined_at.time));
  if (!carried.quarantined_at.trusted) json.flag("quarantined_at_untrusted", true);
  json.text("state", kEntryStateNames.of(carried.state)).number("seen_count", carried.seen_count);
  json.number("failed_corrections", carried.failed_corrections);
  write_hash(json, "correction", carried.correction);
}

void write_salvaged(JsonWriter& json, const Salvaged& salvaged) {
  write_signature(json.text_if_any("damaged_file", salvaged.damaged_file), salvaged.signature);
  json.number("lost_events", salvaged.lost_events).number("open_entries", salvaged.open_entries);
  json.number("held", salvaged.held).number("held_after", number_of(salvaged.held_after));
  json.number("last_command", salvaged.last_command);
}

}  // namespace

void write_errors(JsonWriter& json, std::span<const Violation> violations) {
  json.array("errors");
  for (const Violation& violation : violations) {
    json.object().text("location", violation.location).text("code", violation.code);
    json.text("cause", violation.cause).text("message", violation.message).end_object();
  }
  json.end_array();
}

void EventWriter::write_scan(JsonWriter& json, const Scan& scan) {
  const Source& source = scan.source;
  if (scan.rules != rules_ || source != Source{file_, job_, page_}) {
    rules_ = scan.rules;
    file_ = source.file;
    job_ = source.job;
    page_ = source.page;
    source_members_.clear();
    JsonWriter members(source_members_);
    write_hash(members, "rules", rules_);
    write_hash(members.text_if_any("file", file_).text_if_any("job", job_), "page", page_);
  }
  json.members(source_members_);
  write_ledger_fields(json, scan.ledger_fields);
  write_line(json, scan.line);
  write_hash(json, "quarantine_key", scan.key);
  if (!scan.violations.empty()) write_errors(json, scan.violations);
  json.text_if_any("skipped_as", scan.skipped_as);
  if (scan.retry) json.flag("retry", true);
  if (scan.held != Sequence{}) json.number("held", number_of(scan.held));
}

void EventWriter::append(std::string& out, const Event& event) {
  if (event.at != at_ || at_members_.empty()) {
    at_ = event.at;
    at_members_.clear();
    JsonWriter members(at_members_);
    members.text("at", format_time(at_.time));
    if (!at_.trusted) members.flag("at_untrusted", true);
  }

  JsonWriter json(out);
  json.object().number("seq", number_of(event.sequence)).text("kind", kind_of(event));
  json.members(at_members_);
  std::visit(Cases{[&](const Scan& scan) { write_scan(json, scan); },
                   [&](const EntryChange& change) { write_change(json, change); },
                   [&](const Carried& carried) {
                     write_scan(json, carried.scan);
                     write_carried_state(json, carried);
                   },
                   [&](const Started& started) {
                     json.text("journal", started.journal).text_if_any("parent", started.parent);
                     json.text_if_any("reason", started.reason);
                   },
                   [&](const RulesChanged& changed) {
                     json.text("rules", changed.rules.hex()).bytes("text", changed.text);
                     write_signature(json, changed.signature);
                   },
                   [&](const PolicyChanged& changed) {
                     changed.policy.write(json);
                     write_signature(json, changed.signature);
                   },
                   [&](const Halted& halted) {
                     write_signature(json.text("halt_id", halted.halt_id), halted.signature);
                   },
                   [&](const Resumed& resumed) {
                     write_signature(json.text("halt_id", resumed.halt_id), resumed.signature);
                     json.number("ignore_rate", resumed.ignore_rate);
                   },
                   [&](const CommandRun& run) {
                     json.number("number", run.number).text("command", run.command);
                     json.text("result", run.result);
                   },
                   [&](const Salvaged& salvaged) { write_salvaged(json, salvaged); },
                   [](const OtherEvent&) {}},
             event.body);
  json.end_line();
}

}  // namespace redtag
