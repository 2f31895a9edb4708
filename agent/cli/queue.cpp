#include "agent/cli/commands.hpp"
#include "agent/cli/inputs.hpp"
#include "agent/operations/steps.hpp"
#include "agent/terminal/views.hpp"

namespace redtag {
namespace {

std::string view_cause(std::string_view line) {
  const Json row = Json::parse(line);
  return fmt::format(
      "{:>9}  {}  (oldest: {})\n", with_commas(row["entries"].number()),
      printable(located_cause({row["location"].text(), "", row["cause"].text(), ""})),
      short_key(row["oldest_key"]));
}

std::string view_entry_with_advice(std::string_view line) {
  const Json row = Json::parse(line);
  const auto state = kEntryStateNames.find(row["state"].text());
  if (!state || is_closed(*state)) return view_entry(line);
  return fmt::format(
      "{0}Correct it with `redtag redrive {1} FILE`, or `redtag dismiss {1} --reason TEXT`.\n",
      view_entry(line), short_key(row["quarantine_key"]));
}

int redrive_one(Console& console) {
  const Arguments& arguments = console.arguments;
  const std::string file = arguments.text("FILE");
  const std::string correction = open_input(file).read(kMaxRecordBytes + 1);
  const std::string request = json_object([&](JsonWriter& json) {
    json.text("key", arguments.text("KEY")).bytes("record", correction);
    console.sign(json.text("format", name_of(format_of(arguments, file))));
  });
  bool invalid = false;
  console.client.perform("redrive", request, [&](const Page& page) {
    invalid = Json::parse(page.output)["outcome"].text() == "invalid";
    console.output.rows(page.output, view_redrive);
  });
  return invalid ? kExitFailed : kExitDone;
}

int redrive_all(Console& console) {
  const bool dry_run = console.arguments.has("dry-run");
  RedriveSum sum;
  if (dry_run) {
    console.print("redrive-preview", "{}", std::ref(sum));
  } else {
    console.print("redrive-all", json_object([&](JsonWriter& json) { console.sign(json); }),
                  std::ref(sum));
  }
  console.output.say(sum.sentence(dry_run));
  return kExitDone;
}

}  // namespace

int run_list(const Arguments& arguments) {
  Console console(arguments);
  const bool grouped = arguments.has("group");
  const std::string request = json_object([&](JsonWriter& json) {
    console.pass(json.flag("group", grouped), {"state", "field", "job", "text"});
  });
  if (console.has_store_or_warns())
    console.print("list", request, grouped ? view_cause : view_entry_line);
  if (console.output.rows_printed() == 0) console.output.say("No entries.");
  return kExitDone;
}

int run_show(const Arguments& arguments) {
  Console console(arguments);
  const std::string request = json_object([&](JsonWriter& json) { console.pass(json, {"KEY"}); });
  if (arguments.has("page")) {
    save_page(console.client.config(), console.client.ask("show", request), arguments.text("page"));
  }
  if (arguments.has("raw")) {
    console.output.evidence(console.client.ask("show", request).bytes("payload"));
  } else {
    console.print("show", request, view_entry_with_advice);
  }
  return kExitDone;
}

int run_redrive(const Arguments& arguments) {
  const bool one = arguments.has("FILE") && !arguments.has("all") && !arguments.has("dry-run");
  if (!one && (!arguments.has("all") || arguments.has("KEY"))) {
    fail(Fault::usage, "give KEY and FILE, or --all with or without --dry-run");
  }
  Console console(arguments);
  return one ? redrive_one(console) : redrive_all(console);
}

int run_dismiss(const Arguments& arguments) {
  Console console(arguments);
  const std::string request = json_object([&](JsonWriter& json) {
    console.pass(json, {"KEY"});
    console.sign(json);
  });
  console.print("dismiss", request, [](std::string_view row) {
    return fmt::format("Entry {} is dismissed; its evidence is kept.\n",
                       short_key(Json::parse(row)["quarantine_key"]));
  });
  return kExitDone;
}

}  // namespace redtag
