#include "agent/terminal/views.hpp"

#include <fmt/core.h>

#include "platform/text.hpp"

namespace redtag {
namespace {

constexpr std::size_t kShortKeyDigits = 12;
constexpr std::size_t kShownRecordBytes = 2000;
// OCR output is mostly coordinates, and its fields say more.
constexpr std::size_t kShownBytesBesideFields = 120;

std::string shown_payload(const Json& holder) {
  const std::size_t limit = holder["fields"] ? kShownBytesBesideFields : kShownRecordBytes;
  return printable(shortened(holder.bytes("payload"), limit));
}

std::string labelled(std::string_view label, const std::string& value) {
  return value.empty() ? "" : fmt::format("{:<9}{}\n", label, value);
}

std::string view_history_step(const Json& step) {
  std::string text = fmt::format("  {}  {}", shown_time(step, "at"), shown(step["kind"]));
  if (step["station_id"]) text += " on " + shown(step["station_id"]);
  if (step["file"]) text += fmt::format("  {}:{}", shown(step["file"]), step["line"].number_or(0));
  if (step["job"]) text += "  job " + shown(step["job"]);
  if (step["by"]) text += " by " + shown(step["by"]);
  if (step["reason"]) text += ": " + shown(step["reason"]);
  text += '\n';
  for (const Json& record : step["records"].elements())
    text += "    " + (record["fields"] ? shown(record["fields"]) : shown_payload(record)) + '\n';
  return text;
}

}  // namespace

std::string shown(const Json& text) { return printable(text.text_or()); }

std::string short_key(const Json& hash) { return shown(hash).substr(0, kShortKeyDigits); }

std::string shown_time(const Json& row, std::string_view key) {
  const std::string time = shown(row[key]);
  if (time.size() < 16) return "never";
  const bool untrusted = row[fmt::format("{}_untrusted", key)].flag_or();
  return fmt::format("{} {}{}", time.substr(0, 10), time.substr(11, 5), untrusted ? "?" : "");
}

std::string shown_errors(const Json& row) {
  std::string text;
  for (const Json& error : row["errors"].elements()) text += "  " + shown(error["message"]) + '\n';
  return text;
}

std::string view_entry_line(std::string_view row) {
  const Json entry = Json::parse(row);
  const auto errors = entry["errors"].elements();
  return fmt::format("{}  {:<9}  {}  seen {:<3} {}{}\n", short_key(entry["quarantine_key"]),
                     shown(entry["state"]), shown_time(entry, "quarantined_at"),
                     entry["seen_count"].number(),
                     errors.empty() ? "" : shown(errors[0]["message"]),
                     errors.size() > 1 ? fmt::format(" (+{} more)", errors.size() - 1) : "");
}

std::string view_entry(std::string_view row) {
  const Json entry = Json::parse(row);
  const std::string page = shown(entry["source_page_hash"]);
  std::string text = labelled("Key", shown(entry["quarantine_key"]));
  text += labelled("State", fmt::format("{}, seen {}", shown(entry["state"]),
                                        counted(entry["seen_count"].number(), "time")));
  text += labelled("Page", page.find_first_not_of('0') == std::string::npos ? "" : page);
  text += labelled("Record", shown_payload(entry)) + labelled("Fields", shown(entry["fields"]));
  text += "Problems\n" + shown_errors(entry);
  for (const Json& candidate : entry["candidates"].elements()) {
    text += fmt::format("  Could {} be {}?\n", shown(candidate["location"]),
                        printable(candidate["value"].print()));
  }
  text += "History (UTC)\n";
  for (const Json& step : entry["history"].elements()) text += view_history_step(step);
  if (const std::uint64_t omitted = entry["history_omitted"].number_or(0); omitted > 0) {
    text += fmt::format("  ({} not shown)\n", counted(omitted, "earlier event"));
  }
  return text;
}

// The record is the row's last member, and is cut out as text because cJSON would round numbers.
std::string view_ledger_line(std::string_view row) {
  constexpr std::string_view kRecordKey = R"(,"record":)";
  const std::size_t at = row.find(kRecordKey);
  const std::string_view record =
      at == std::string_view::npos ? "}" : row.substr(at + kRecordKey.size());
  return fmt::format("{}  {}\n", shown(Json::parse(row)["ledger_key"]),
                     printable(record.substr(0, record.size() - 1)));
}

std::string view_redrive(std::string_view row) {
  const Json reply = Json::parse(row);
  const std::string outcome = reply["outcome"].text();
  const std::string key = short_key(reply["quarantine_key"]);
  if (outcome == "invalid") {
    return fmt::format("Not filed; entry {} stays in the queue:\n{}", key, shown_errors(reply));
  }
  if (outcome == "already_committed") {
    return fmt::format("Already filed under {}; nothing was written.\n",
                       shown(reply["ledger_key"]));
  }
  std::string text =
      fmt::format("Filed under {}; entry {} is closed.\n", shown(reply["ledger_key"]), key);
  const auto others = reply["existing_lines"].elements();
  if (!others.empty()) text += "The ledger already had:\n";
  for (const Json& line : others) text += "  " + view_ledger_line(line.print());
  return text;
}

std::string RedriveSum::operator()(std::string_view row) {
  ++tried_;
  passed_ += Json::parse(row)["outcome"].text() == "committed" ? 1U : 0U;
  return {};
}

std::string RedriveSum::sentence(bool dry_run) const {
  return fmt::format("{} of {} {} filed under today's rules.", with_commas(passed_),
                     counted(tried_, "open entry", "open entries"), dry_run ? "would be" : "were");
}

}  // namespace redtag
