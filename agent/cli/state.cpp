#include "agent/cli/commands.hpp"
#include "agent/operations/steps.hpp"
#include "agent/terminal/views.hpp"

namespace redtag {
namespace {

bool is_halted(const Json& row) { return row["state"].text() == "halted"; }

std::string number_in(const Json& row, std::string_view key) {
  return with_commas(row[key].number_or(0));
}

std::string view_state(std::string_view line) {
  const Json row = Json::parse(line);
  return (is_halted(row) ? printable(halt_advice(row)) : "Scanning.") + "\n";
}

std::string view_doors(const Json& row) {
  std::string text;
  if (const Json interlock = row["interlock"]) {
    text += fmt::format("Scanner  asked to {}, {}confirmed", shown(interlock["asked"]),
                        interlock["confirmed"].flag_or() ? "" : "not ");
    for (const Json& problem : {interlock["problem"], interlock["while_scanning"]["problem"]}) {
      if (problem) text += "; " + shown(problem);
    }
    text += '\n';
  }
  for (const Json& folder : row["hot_folders"].elements()) {
    text += fmt::format("Folder   {}: {} done, {} refused, {} waiting for an image or marker",
                        shown(folder["path"]), number_in(folder, "done"),
                        number_in(folder, "refused"), number_in(folder, "waiting"));
    text += (folder["problem"] ? "; " + shown(folder["problem"]) : "") + '\n';
  }
  return text;
}

}  // namespace

std::string view_status(std::string_view line) {
  const Json row = Json::parse(line);
  if (row["no_store"]) return "There is no store here yet; `redtag submit FILE` makes one.\n";

  std::string text = view_state(line);
  text += fmt::format("Records  {} received: {} accepted, {} duplicate, {} quarantined, {} held\n",
                      number_in(row, "received"), number_in(row, "accepted"),
                      number_in(row, "duplicate"), number_in(row, "quarantined"),
                      number_in(row, "held"));
  if (row["refused"].number() + row["skipped"].number() > 0) {
    text += fmt::format("         {} refused, {} skipped\n", number_in(row, "refused"),
                        number_in(row, "skipped"));
  }
  text += fmt::format("Queue    {}\n",
                      counted(row["open_entries"].number(), "open entry", "open entries"));
  const Json window = row["window"];
  text += fmt::format("Window   {} in the last {}; it halts above {}\n",
                      counted(window["violations"].number(), "violation"),
                      counted(window["records"].number(), "record"), number_in(window, "allowed"));
  text += fmt::format("Rules    {} ({})\n", shown(row["rules_title"]), short_key(row["rules"]));
  text += fmt::format("Store    {} of {} MiB\n", row["store_bytes"].number() >> 20U,
                      row["quota_bytes"].number() >> 20U);
  text += fmt::format("Sync     {} waiting, last synced {}",
                      counted(row["unsynced"].number(), "event"), shown_time(row, "last_synced"));
  if (const Json problem = row["link"]["problem"]) text += "; " + shown(problem);
  text += '\n';
  text += view_doors(row);
  if (const std::uint64_t pages = row["pages_waiting"].number_or(0); pages > 0) {
    text += fmt::format("Pages    {} waiting for the hub\n", counted(pages, "image"));
  }
  if (const Json problem = row["link"]["page_problem"]) text += "Warning  " + shown(problem) + '\n';
  for (const Json& warning : row["warnings"].elements())
    text += "Warning  " + shown(warning) + '\n';
  for (const std::string_view key : {"reload_problem", "metrics_problem"}) {
    if (row[key]) text += "Warning  " + shown(row[key]) + '\n';
  }
  return text;
}

namespace {

std::string view_resume(std::string_view line) {
  const Json row = Json::parse(line);
  const Json judged = row["judged"];
  std::string text = row["changed"].flag_or() ? "Resumed.\n" : "There was no halt to lift.\n";
  if (judged["accepted"].number() + judged["duplicate"].number() + judged["quarantined"].number() >
      0) {
    text += fmt::format("Held records: {} accepted, {} duplicate, {} quarantined, {} still held.\n",
                        number_in(judged, "accepted"), number_in(judged, "duplicate"),
                        number_in(judged, "quarantined"), number_in(row, "held"));
  }
  return is_halted(row) ? text + view_state(line) : text;
}

// Prints the one row of an operation, and returns whether it leaves the station halted.
bool print_state(Console& console, std::string_view operation, const std::string& arguments,
                 const View& view) {
  bool halted = true;
  console.client.perform(operation, arguments, [&](const Page& page) {
    if (!page.next.empty()) return console.output.progress("held records", page.done, page.total);
    halted = is_halted(Json::parse(page.output));
    console.output.rows(page.output, view);
  });
  return halted;
}

}  // namespace

std::string halt_advice(const Json& row) {
  const Json halt = row["halt"];
  if (!halt["id"]) return fmt::format("Halted: {}.", halt["cause"].text());
  return fmt::format("Halted{}: {}. Mend the cause, then `redtag resume --reason TEXT`.",
                     halt["by"] ? " by " + halt["by"].text() : "", halt["cause"].text());
}

void warn_if_halted(Console& console) {
  const Json gate = console.client.ask("gate");
  if (is_halted(gate)) console.output.warn(halt_advice(gate));
}

std::string status_row(Client& client) {
  if (!client.has_store()) {
    return json_object([&](JsonWriter& json) { report_no_store(json, client.config()); }) + "\n";
  }
  std::string row;
  client.perform("status", "{}", [&](const Page& page) { row += page.output; });
  return row;
}

int run_status(const Arguments& arguments) {
  Console console(arguments);
  if (arguments.has("watch")) watch_status(console);
  console.output.rows(status_row(console.client), view_status);
  return kExitDone;
}

int run_gate(const Arguments& arguments) {
  Console console(arguments);
  return print_state(console, "gate", "{}", view_state) ? kExitHalted : kExitDone;
}

int run_halt(const Arguments& arguments) {
  Console console(arguments);
  console.client.make_store();
  print_state(console, "halt", json_object([&](JsonWriter& json) { console.sign(json); }),
              view_state);
  return kExitDone;
}

int run_resume(const Arguments& arguments) {
  Console console(arguments);
  const std::string request = json_object([&](JsonWriter& json) {
    console.sign(json);
    json.number("ignore_rate", arguments.number("ignore-rate").value_or(0));
  });
  console.client.make_store();
  return print_state(console, "resume", request, view_resume) ? kExitHalted : kExitDone;
}

}  // namespace redtag
