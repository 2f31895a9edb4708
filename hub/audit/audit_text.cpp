#include "hub/audit/audit_text.hpp"

#include <fmt/format.h>

namespace redtag::hub {
namespace {

template <typename AnyHash>
std::string hex_if_any(const AnyHash& hash) {
  return hash.empty() ? "" : hash.hex();
}

std::string number_if_any(std::uint64_t number) {
  return number == 0 ? "" : std::to_string(number);
}

// Where the text that is shown is not the bytes themselves.
std::string exact_bytes(std::string_view shown, std::string_view bytes) {
  return shown == bytes ? "" : "base64:" + to_base64(bytes);
}

std::string standing_now(const ToldStep& told) {
  if (told.step.line.empty() || (told.status.number == 0 && told.step.ledger_key.empty()))
    return "";
  return std::string(told.status.number == 0 ? "not filed"
                                             : kStandingNames.of(told.status.standing));
}

void add_item(std::string& text, std::string_view name, std::string_view value) {
  if (!value.empty()) text += fmt::format("    {:<11}{}\n", name, printable(value));
}

std::string report_heading(const AuditHeading& heading, std::uint64_t steps) {
  std::string text = "redtag audit trail\n\n";
  add_item(text, "tail", heading.scope.tail);
  add_item(text, "work order", heading.scope.work_order);
  add_item(text, "from", heading.scope.from);
  add_item(text, "to", heading.scope.to);
  add_item(text, "made", fmt::format("{} by {}", heading.made_at, heading.by));
  add_item(text, "holds", counted(steps, "step"));
  for (const std::string& caution : heading.cautions) add_item(text, "caution", caution);
  if (steps == 0) return text + "\nThe hub holds no such record.\n";
  return text +
         "\nEach numbered part follows one record, in the order in which the hub learned of it.\n"
         "Times are UTC. Pages and rule sets are named by their SHA-256.\n";
}

std::string report_step(const ToldStep& told) {
  const AuditStep& step = told.step;
  std::string text =
      fmt::format("  {}  {}  ({}, event {})\n", format_time(step.at.time), printable(step.kind),
                  printable(step.station), number_of(step.sequence));
  if (!step.at.trusted) {
    add_item(text, "clock", "in doubt; the hub got this at " + format_time(step.received_at));
  }
  add_item(text, "by", step.by);
  add_item(text, "reason", step.reason);
  add_item(text, "page", hex_if_any(step.page));
  if (!step.file.empty())
    add_item(text, "source", fmt::format("{}, line {}", step.file, step.line_in_file));
  add_item(text, "job", step.job);
  add_item(text, "record", step.payload);
  add_item(text, "exactly", exact_bytes(printable(step.payload), step.payload));
  add_item(text, "read as", step.read_as);
  add_item(text, "rules", hex_if_any(step.rules));
  for (const std::string& error : step.errors) add_item(text, "error", error);
  add_item(text, "entry", hex_if_any(step.key));
  add_item(text, "details", step.details);
  add_item(text, "ledger key", step.ledger_key);
  const std::string standing = standing_now(told);
  add_item(text, "ledger",
           told.status.number == 0 ? standing
                                   : fmt::format("line {}, now {}", told.status.number, standing));
  return text;
}

// An apostrophe goes before whatever could start a formula: at the start of the cell, and after a
// semicolon, where a spreadsheet in much of Europe starts the next one.
std::string inert(std::string_view value) {
  constexpr std::array kSigns{"=", "+", "-", "@", "＝", "＋", "－", "＠"};
  const std::string text = printable(value);
  std::string cell;
  bool starts = true;
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(1)) {
    const auto leads = [&](std::string_view sign) { return rest.starts_with(sign); };
    if (starts && std::ranges::any_of(kSigns, leads)) cell += '\'';
    cell += rest.front();
    starts = rest.front() == ';' || (starts && (rest.front() == ' ' || rest.front() == '"'));
  }
  return cell;
}

std::string csv_row(std::initializer_list<std::string_view> values) {
  std::string row;
  for (const std::string_view value : values) {
    row += row.empty() ? "\"" : ",\"";
    for (const char c : inert(value)) {
      if (c == '"') row += c;
      row += c;
    }
    row += '"';
  }
  return row + "\r\n";
}

// Numbers the stories from 1.
void each_part(Worksheet& sheet,
               const std::function<void(std::uint64_t part, bool first, const ToldStep&)>& visit) {
  std::uint64_t story = 0;
  std::uint64_t part = 0;
  sheet.each_step([&](const ToldStep& told) {
    const bool first = std::exchange(story, told.story) != told.story;
    visit(first ? ++part : part, first, told);
  });
}

}  // namespace

void write_audit_report(const AuditHeading& heading, Worksheet& sheet, const ByteSink& sink) {
  sink(report_heading(heading, sheet.steps()));
  each_part(sheet, [&](std::uint64_t part, bool first, const ToldStep& told) {
    sink((first ? fmt::format("\n{}.\n", part) : "") + report_step(told));
  });
  sink("\nEnd of the trail.\n");
}

void write_audit_csv(Worksheet& sheet, const ByteSink& sink) {
  // Without the byte-order mark, Excel does not read it as UTF-8.
  sink("\xEF\xBB\xBF" +
       csv_row({"part",       "at",           "clock",  "received_at",    "station_id",
                "event",      "kind",         "by",     "reason",         "page_hash",
                "file",       "line_in_file", "job",    "record",         "record_exactly",
                "read_as",    "rules",        "errors", "quarantine_key", "details",
                "ledger_key", "line_id",      "line",   "standing"}));
  each_part(sheet, [&](std::uint64_t part, bool /*first*/, const ToldStep& told) {
    const AuditStep& step = told.step;
    sink(csv_row({std::to_string(part),
                  format_time(step.at.time),
                  step.at.trusted ? "" : "in doubt",
                  format_time(step.received_at),
                  step.station,
                  std::to_string(number_of(step.sequence)),
                  step.kind,
                  step.by,
                  step.reason,
                  hex_if_any(step.page),
                  step.file,
                  number_if_any(step.line_in_file),
                  step.job,
                  step.payload,
                  exact_bytes(inert(step.payload), step.payload),
                  step.read_as,
                  hex_if_any(step.rules),
                  fmt::to_string(fmt::join(step.errors, " ")),
                  hex_if_any(step.key),
                  step.details,
                  step.ledger_key,
                  hex_if_any(step.line),
                  number_if_any(told.status.number),
                  standing_now(told)}));
  });
}

}  // namespace redtag::hub
