#include <fmt/core.h>

#include <cstdlib>

#include "agent/doctor/examination.hpp"

namespace redtag {
namespace {

bool is_program(const Path& path) {
  using std::filesystem::perms;
  std::error_code missing;
  const std::filesystem::file_status found = status(path, missing);
  return is_regular_file(found) && (found.permissions() & perms::owner_exec) != perms::none;
}

bool can_be_started(const std::string& program, const Path& folder) {
  if (program.find('/') != std::string::npos) return is_program(folder / program);
  const char* variable = std::getenv("PATH");
  for (std::string_view rest = variable != nullptr ? variable : "/usr/bin:/bin"; !rest.empty();) {
    const std::string_view place = rest.substr(0, rest.find(':'));
    if (is_program(Path(place) / program)) return true;
    rest.remove_prefix(std::min(place.size() + 1, rest.size()));
  }
  return false;
}

}  // namespace

Diagnosis check_hot_folders(Examination& exam) {
  const std::vector<HotFolderConfig>& folders = exam.config.hot_folders;
  if (folders.empty()) return {Health::skipped, "none is configured"};
  // Only the agent knows what its unit lets it do.
  if (!exam.agent_running) return {Health::skipped, "only the agent watches them"};
  for (const Json& folder : exam.status["hot_folders"].elements()) {
    if (!folder["problem"]) continue;
    return {Health::failed, folder["path"].text() + ": " + folder["problem"].text(),
            "let the user redtag write there; outside /srv, /mnt, /media and /var/spool, also add "
            "ReadWritePaths= with `systemctl edit redtag`"};
  }
  return {Health::ok,
          "watching " + counted(exam.status["hot_folders"].elements().size(), "folder")};
}

Diagnosis check_interlock(Examination& exam) {
  const InterlockConfig& config = exam.config.interlock;
  for (const auto* command : {&config.on_halt, &config.on_resume, &config.while_scanning}) {
    if (command->empty() || can_be_started(command->front(), config.folder)) continue;
    return {Health::failed, command->front() + " is not a program here",
            "install it, make it executable, or give its whole path"};
  }
  const Json state = exam.status["interlock"];
  for (const Json& problem : {state["problem"], state["while_scanning"]["problem"]}) {
    if (!problem) continue;
    return {Health::failed, problem.text(),
            "`journalctl -u redtag` has its output; it must work as the user redtag, without sudo"};
  }
  if (config.on_halt.empty() && config.while_scanning.empty()) {
    return {Health::warning, "nothing is run to stop the scanner",
            "set interlock.on_halt or while_scanning, unless the scan script asks `redtag gate`"};
  }
  return {Health::ok, "its programs are there, and none has failed"};
}

}  // namespace redtag
