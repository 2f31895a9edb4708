#include "agent/station/restore.hpp"

#include "agent/api/store_lock.hpp"
#include "agent/cli/commands.hpp"
#include "agent/operations/steps.hpp"
#include "agent/terminal/options.hpp"
#include "agent/terminal/views.hpp"

namespace redtag {
namespace {

std::string view_restored(std::string_view line) {
  const Json row = Json::parse(line);
  return fmt::format("Restored {} of {}, with {}. It goes on as the new journal {}.\n",
                     counted(row["events"].number(), "event"), shown(row["station_id"]),
                     counted(row["open_entries"].number(), "open entry", "open entries"),
                     short_key(row["journal"]));
}

Restored restore_under_lock(const Config& config, ExportReader& reader, Output& output) {
  make_folder(config.data);
  const StoreLock lock(config.data);
  if (lock.agent()) {
    fail(Fault::refused, "an agent is running on {}; stop it first", config.data.native());
  }
  return restore_store(config, system_clock(), reader, [&](Sequence reached) {
    output.progress("events restored", number_of(reached), 0);
  });
}

}  // namespace

int run_restore(const Arguments& arguments) {
  Console console(arguments);
  const Config& config = console.client.config();
  const File file = open_input(arguments.text("FILE"));

  in_context("cannot restore " + file.name(), [&] {
    ExportReader reader([&](std::size_t size) { return file.read(size); });
    const Restored restored = restore_under_lock(config, reader, console.output);
    const Tally& tally = restored.reached.tally;
    const std::string row = json_object([&](JsonWriter& json) {
      report_verified(json, reader.manifest().anchor.tally.sequence, restored.reached,
                      reader.lost_events());
      json.text("station_id", reader.manifest().station_id);
      json.text("journal", restored.journal).text("parent", tally.journal);
      if (restored.lost_rules) json.text("lost_rules", restored.lost_rules->hex());
    });
    console.output.rows(row + "\n", view_restored);
    if (tally.configured_rules != config.rules.hash() || tally.configured_policy != config.policy) {
      console.output.warn(
          "redtag: this configuration's rules or halt settings differ from the exported station's, "
          "and will take their place");
    }
  });
  warn_if_halted(console);
  return kExitDone;
}

}  // namespace redtag
