#include <unistd.h>

#include "agent/cli/commands.hpp"
#include "agent/operations/steps.hpp"
#include "agent/terminal/views.hpp"

namespace redtag {
namespace {

ExportReader reader_of(const File& file) {
  return ExportReader([&file](std::size_t size) { return file.read(size); });
}

// Follows the chain, reads every event and checks every quarantine key. Returns the row of
// `verify`.
std::string verify_export(const File& file, Output& output) {
  return in_context(file.name(), [&] {
    ExportReader reader = reader_of(file);
    Anchor reached = reader.manifest().anchor;
    EventReader events;
    while (const auto block = reader.next()) {
      block->for_each_event(events, [&](const Event& event) {
        fold(event, reached.tally);
        if (!key_matches_evidence(event)) {
          fail(Fault::malformed, "event {} does not match its key", number_of(event.sequence));
        }
      });
      output.progress("events checked", number_of(block->last()), 0);
    }
    reached.hash = reader.trailer().end.hash;
    return json_object([&](JsonWriter& json) {
      report_verified(json, reader.manifest().anchor.tally.sequence, reached, reader.lost_events());
      json.text("station_id", reader.manifest().station_id).text("file", file.name());
    });
  });
}

std::string view_verified(std::string_view line) {
  const Json row = Json::parse(line);
  const std::uint64_t lost = row["lost_events"].number_or(0);
  return fmt::format(
      "{} is sound: {}, ending in hash {}.{}\n", row["file"] ? shown(row["file"]) : "The store",
      counted(row["events"].number(), "event"), shown(row["hash"]),
      lost == 0
          ? ""
          : fmt::format(" It lacks {} that a salvage could not read.", counted(lost, "event")));
}

// An earlier export of the same station may be replaced. Anything else may be someone's only copy.
void refuse_to_overwrite(const Path& path, std::string_view station_id) {
  if (!exists(path) || (is_regular_file(path) && file_size(path) == 0)) return;
  try {
    if (reader_of(File::for_reading(path)).manifest().station_id == station_id) return;
  } catch (const Error&) {
    // Then it is no export.
  }
  fail(Fault::refused, "{} exists and is not an export of this station; choose another name",
       path.native());
}

void copy_export(Console& console, const File& destination) {
  console.client.perform("export", "{}", [&](const Page& page) {
    destination.write(page.output);
    console.output.progress("export", page.done, page.total);
  });
}

}  // namespace

int run_ledger(const Arguments& arguments) {
  Console console(arguments);
  const std::string request = json_object([&](JsonWriter& json) { console.pass(json, {"key"}); });
  if (console.has_store_or_warns()) console.print("ledger", request, view_ledger_line);
  if (console.output.rows_printed() == 0) console.output.say("No lines.");
  return kExitDone;
}

int run_verify(const Arguments& arguments) {
  if (arguments.has("FILE")) {
    Output output(arguments.has("json"));
    output.rows(verify_export(File::for_reading(arguments.text("FILE")), output) + "\n",
                view_verified);
  } else {
    Console(arguments).print("verify", "{}", view_verified);
  }
  return kExitDone;
}

int run_export(const Arguments& arguments) {
  Console console(arguments);
  Path path = arguments.text("FILE");
  if (path.empty() || path == "-") {
    if (console.output.json() || isatty(STDOUT_FILENO) != 0) {
      fail(Fault::usage, "name the file or folder to export to");
    }
    copy_export(console, File::standard_output());
    return kExitDone;
  }

  const Json status = console.client.ask("status");
  const std::string station_id = status["station_id"].text();
  const bool with_pages = is_directory(path);
  if (with_pages) {
    path /= fmt::format("{}-{}-{}.redtag", station_id, status["journal"].text().substr(0, 8),
                        status["sequence"].number());
  }
  refuse_to_overwrite(path, station_id);
  ReplacingFile copy(path);
  copy_export(console, copy.file());
  copy.file().seek(0);
  const std::string row = verify_export(copy.file(), console.output);
  copy.commit();
  console.output.rows(row + "\n", view_verified);
  return !with_pages || export_pages(console, path.parent_path(), station_id) ? kExitDone
                                                                              : kExitFailed;
}

int run_ack(const Arguments& arguments) {
  Console console(arguments);
  const std::string ack = read_file(arguments.text("FILE"), kMaxAckFileBytes);
  console.print("ack", json_object([&](JsonWriter& json) { json.text("ack", trimmed(ack)); }),
                [](std::string_view line) {
                  const Json row = Json::parse(line);
                  return fmt::format("The hub holds this journal up to event {}; {} waiting.\n",
                                     row["acked"].number(),
                                     counted(row["unsynced"].number(), "event"));
                });
  return ack_pages(console, Path(arguments.text("FILE")).parent_path()) ? kExitDone : kExitFailed;
}

}  // namespace redtag
