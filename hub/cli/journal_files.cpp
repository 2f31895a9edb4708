#include "hub/sync/journal_files.hpp"

#include "agent/terminal/views.hpp"
#include "hub/cli/commands.hpp"

namespace redtag::hub {
namespace {

int run_export(Office& office) {
  const View view = [](std::string_view row) {
    const Json file = Json::parse(row);
    return fmt::format("{}: {}\n", shown(file["file"]), counted(file["events"].number(), "event"));
  };
  office.print(view, [&](const Rows& rows) {
    export_journals(office.hub, office.arguments.text("FOLDER"), office.arguments.text("station"),
                    rows);
  });
  return kExitDone;
}

// Returns false if it warned of a page image.
bool import_file(Office& office, const std::string& file) {
  const Arguments& arguments = office.arguments;
  const Import import{file, arguments.has("ack") ? arguments.text("ack") : file + ".ack",
                      arguments.text("vouch-for")};
  std::string row;
  import_journal(office.hub, import, office.signature(),
                 [&](const Fill& fill) { row = json_object(fill); });
  const Json done = Json::parse(row);
  const std::uint64_t pages = done["pages"].number();
  office.output.rows(row + '\n', [&](std::string_view) {
    return fmt::format("The hub holds {} up to event {}{}. On the station: redtag ack {}\n",
                       shown(done["station_id"]), done["sequence"].number(),
                       pages > 0 ? ", and " + counted(pages, "page image") : "",
                       shown(done["ack"]));
  });
  const std::vector<std::string> problems = done["page_problems"].texts();
  for (const std::string& problem : problems) office.output.warn(problem);
  return problems.empty();
}

int run_import(Office& office) {
  const std::vector<std::string>& files = office.arguments.all("FILE");
  if (files.size() > 1 && (office.arguments.has("ack") || office.arguments.has("vouch-for"))) {
    fail(Fault::usage, "--ack and --vouch-for are for one FILE");
  }
  return for_each_file(office.output, files,
                       [&](const std::string& file) { return import_file(office, file); });
}

}  // namespace

std::vector<Command> journal_file_commands() {
  return {
      {"export",
       "Write every journal as a portable file",
       {{"FOLDER", "where to write them"}, {"--station ID", "only this station's"}},
       "redtag-hub export archive",
       in_office<run_export>},
      {"import",
       "Take stations' exported journals, and write their acks",
       {{"FILE...", "what `redtag export` wrote"},
        {"--ack FILE", "where to write the ack (default: FILE.ack)"},
        {"--vouch-for STATION", "take it as this station's although its key did not sign it"},
        kReasonOption,
        kByOption},
       "redtag-hub import /media/stick/*.redtag",
       in_office<run_import>},
  };
}

}  // namespace redtag::hub
