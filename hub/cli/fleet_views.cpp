#include "hub/cli/fleet_views.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "agent/terminal/views.hpp"
#include "platform/text.hpp"

namespace redtag::hub {
namespace {

constexpr std::size_t kShownValueBytes = 120;

std::string figure(const Json& number) { return with_commas(number.number_or(0)); }

// "name value" for each member, however a later release extends the row.
std::vector<std::string> shown_members(const Json& row,
                                       std::initializer_list<std::string_view> except) {
  std::vector<std::string> members;
  for (const Json& member : row.members()) {
    if (std::ranges::count(except, member.key()) > 0) continue;
    const std::string value = member.is_text() ? member.text() : member.print();
    members.push_back(
        printable(fmt::format("{} {}", member.key(), shortened(value, kShownValueBytes))));
  }
  return members;
}

std::string view_result_row(const Json& row) {
  std::string text;
  for (const std::string& member : shown_members(row, {"log", "errors"}))
    text += "    " + member + '\n';
  for (const Json& line : row["log"].elements()) text += "    " + printable(line.print()) + '\n';
  return text + shown_errors(row);
}

}  // namespace

std::string view_station(std::string_view row) {
  const Json station = Json::parse(row);
  std::string presence = station["online"].flag_or() ? "online" : "offline";
  if (station["revoked"].flag_or()) presence = "revoked";
  std::string text = fmt::format("{:<16} {:<8} {:<9} {} received, {} open, {} held, {} unsynced",
                                 shown(station["station_id"]), presence, shown(station["state"]),
                                 figure(station["received"]), figure(station["open_entries"]),
                                 figure(station["held"]), figure(station["unsynced"]));
  for (const Json& group : station["groups"].elements()) text += "  @" + shown(group);
  text += '\n';
  if (presence == "offline") text += "  last heard " + shown_time(station, "last_heard") + '\n';
  if (station["halt"]) text += "  halted: " + shown(station["halt"]["cause"]) + '\n';
  if (const std::uint64_t pending = station["pending_commands"].number(); pending > 0) {
    text += fmt::format("  {} pending\n", counted(pending, "command"));
  }
  for (const Json& warning : station["warnings"].elements()) text += "  ! " + shown(warning) + '\n';
  return text;
}

std::string view_command(std::string_view row) {
  const Json command = Json::parse(row);
  const std::string state = command["state"].text();
  std::string text = fmt::format("{:>4}  {:<16} {:<15} {}", command["id"].number(),
                                 shown(command["station_id"]), shown(command["name"]), state);
  if (command["cancel_requested"].flag_or() && state != "cancelled") {
    text +=
        state == "sent" ? ", being cancelled; it may have run" : " before it could be cancelled";
  }
  if (command["error"]) text += ": " + shown(command["error"]);
  text += '\n';
  for (const Json& result : command["rows"].elements()) text += view_result_row(result);
  return text;
}

std::string view_rules(std::string_view row) {
  std::string rules = Json::parse(row).bytes("text");
  std::erase(rules, '\r');
  std::ranges::replace(rules, '\t', ' ');
  std::string text;
  for (std::string_view rest = rules; !rest.empty();) text += printable(take_line(rest)) + '\n';
  return text;
}

std::string view_rejection(std::string_view row) {
  const Json rejection = Json::parse(row);
  return fmt::format("{}  {}  {}\n", shown_time(rejection, "at"), shown(rejection["topic"]),
                     shown(rejection["reason"]));
}

std::string view_trail_event(std::string_view row) {
  const Json event = Json::parse(row);
  return fmt::format(
      "{}  {:<17} {}\n", shown_time(event, "at"), shown(event["kind"]),
      fmt::join(shown_members(event, {"seq", "kind", "at", "certificate", "public_key", "text"}),
                ", "));
}

std::string view_fleet_entry(std::string_view row) {
  const Json entry = Json::parse(row);
  std::string text = view_entry(row) + "Stations\n";
  for (const Json& share : entry["stations"].elements()) {
    text += fmt::format("  {}: {}, seen {}\n", shown(share["station_id"]), shown(share["state"]),
                        counted(share["seen_count"].number(), "time"));
  }
  const auto corrections = entry["corrections"].elements();
  if (corrections.size() > 1) {
    for (const Json& correction : corrections) {
      text += fmt::format("Correction {}, from {}: {}\n", correction["correction"].number(),
                          shown(correction["station_id"]), shown(correction["ruling"]));
      for (const Json& record : correction["records"].elements())
        text += "  " + shown(record) + '\n';
    }
  }
  if (!entry["conflict"].flag_or()) return text;
  return text + (corrections.empty()
                     ? "It was corrected, but the hub lacks the correction: `redrive` it again.\n"
                     : "The corrections disagree: `settle` chooses one.\n");
}

std::string view_feed_line(std::string_view row) {
  const Json line = Json::parse(row);
  const std::string change = shown(line["change"]);
  return fmt::format(
      "{:>6}  {}{}{}", line["cursor"].number(), line["override"].flag_or() ? "(override) " : "",
      change == "filed" ? "" : fmt::format("line {} {}: ", line["line"].number(), change),
      view_ledger_line(row));
}

std::string view_amendment(std::string_view row) {
  const Json reply = Json::parse(row);
  const std::uint64_t line = reply["line"].number();
  if (reply["errors"])
    return fmt::format("Not filed; line {} stays:\n{}", line, shown_errors(reply));
  const Json next = reply["replaced_by"];
  return fmt::format("Line {} is {}{}.\n", line, shown(reply["outcome"]),
                     next ? fmt::format(" by line {}", next.number()) : "");
}

std::string view_fleet_verified(std::string_view row) {
  const Json found = Json::parse(row);
  return fmt::format(
      "Sound: {} in {}, and {}; {}, {}, {}.\nThe trail ends at event {}, with hash {}.\n",
      counted(found["events"].number(), "event"), counted(found["blocks"].number(), "block"),
      counted(found["pages"].number(), "page image"), counted(found["gaps"].number(), "gap"),
      counted(found["clashes"].number(), "clash", "clashes"),
      counted(found["conflicts"].number(), "conflict"), found["trail_sequence"].number(),
      shown(found["trail_hash"]));
}

}  // namespace redtag::hub
