#include "agent/doctor/examination.hpp"

#include <fcntl.h>

#include <array>

#include "agent/api/handover.hpp"
#include "platform/folder_owner.hpp"
#include "platform/http/unix_socket.hpp"

namespace redtag {
namespace {

// Twice the reserve that a station keeps, below which it begins to free history.
constexpr std::uint64_t kLittleDisk = std::uint64_t{128} << 20U;

Diagnosis check_folder(Examination& exam) {
  const Path& data = exam.config.data;
  if (!exists(data)) {
    return {Health::warning, fmt::format("{} does not exist yet", data.native()),
            "check `data` and --data; the first record or `redtag run` makes the folder"};
  }
  exam.agent_running = connect_to_unix_socket(data / kSocketName).has_value();
  // The group may reach a running agent without being able to write beside it.
  if (!exam.agent_running) File::scratch(data);
  for (const auto& entry : std::filesystem::directory_iterator(data)) {
    if (!exam.agent_running && entry.is_regular_file()) File::open(entry.path(), O_RDONLY);
  }
  return {Health::ok, data.native() + " can be used"};
}

Diagnosis check_store(Examination& exam) {
  if (!exam.client.has_store()) return {Health::skipped, "there is none yet"};
  exam.status = exam.client.ask("status");
  if (const Json stoppage = exam.status["stoppage"]) {
    return {Health::failed, stoppage.text(), "the scanner stays stopped until that is mended"};
  }
  if (const Json halt = exam.status["halt"]) {
    return {Health::warning, "halted: " + halt["cause"].text(),
            "mend the cause, then `redtag resume --reason TEXT`"};
  }
  return {Health::ok, fmt::format("scanning, {} received",
                                  counted(exam.status["received"].number(), "record"))};
}

Diagnosis check_disk(Examination& exam) {
  if (!exists(exam.config.data)) return {Health::skipped, "there is no data folder"};
  const std::uint64_t free = free_space(exam.config.data);
  const std::uint64_t used = exam.status["store_bytes"].number_or(0);
  const std::uint64_t quota = exam.status["quota_bytes"].number_or(exam.config.quota_bytes);
  const std::string use = fmt::format("the store has {} of its {} MiB, and {} MiB of disk are free",
                                      used >> 20U, quota >> 20U, with_commas(free >> 20U));
  if (free < kLittleDisk) return {Health::warning, use, "make room, or the scanner will stop"};
  // With a hub, a store hovers at four fifths.
  if (used > quota / 10 * 9) {
    return {Health::warning, use, "sync with the hub, or raise store.max_mb"};
  }
  return {Health::ok, use};
}

Diagnosis check_clock(Examination& exam) {
  const Clock& clock = system_clock();
  const std::string time = "it says " + format_time(clock.now());
  const std::string mend = "set it, and `timedatectl set-ntp true` where there is a time server";
  if (!exam.status["clock_trusted"].flag_or(moment_of(clock, {}).trusted)) {
    return {Health::failed, time + ", which cannot be right", mend};
  }
  if (!clock.synchronised()) return {Health::warning, time + ", and nothing steers it", mend};
  return {Health::ok, time + ", from a time server"};
}

Diagnosis check_agent(Examination& exam) {
  if (!exam.agent_running) {
    const Config& config = exam.config;
    const bool needed =
        config.mqtt || !config.hot_folders.empty() || !config.interlock.while_scanning.empty();
    return {needed ? Health::failed : Health::warning, "it is not running",
            "`systemctl start redtag`; if it stops again, `journalctl -u redtag` says why"};
  }
  if (const Json problem = exam.status["reload_problem"]) {
    return {Health::failed, problem.text(), "mend that, then `systemctl reload redtag`"};
  }
  if (const Json problem = exam.status["metrics_problem"]) {
    return {Health::failed, problem.text(), "free the port, or change metrics.listen"};
  }
  return {Health::ok, "it is running"};
}

struct Check {
  std::string_view name;
  Diagnosis (*run)(Examination&);
  // For whatever the check throws.
  std::string_view mend;
};

constexpr std::array kChecks{
    Check{"folder", check_folder,
          "run this as root or in the group redtag; give the service its files with `chown -R`"},
    Check{"store", check_store,
          "keep the data folder as it is; if the store is damaged, run `redtag salvage`"},
    Check{"disk", check_disk, "check that the disk is mounted"},
    Check{"clock", check_clock, ""},
    Check{"agent", check_agent, ""},
    Check{"hot folders", check_hot_folders, ""},
    Check{"interlock", check_interlock, ""},
    Check{"certificates", check_certificates,
          "copy all that `redtag-hub enroll` wrote, and let the service read it: "
          "`chgrp redtag FILE; chmod 640 FILE`"},
    Check{"broker", check_broker, "check the settings under mqtt"},
    Check{"hub", check_hub, "run this again"},
};

}  // namespace

void examine(Client& client,
             const std::function<void(std::string_view, const Diagnosis&)>& report) {
  // Root could read files that the service cannot.
  const AsFolderOwner owner(client.config().data);
  Examination exam{client};
  for (const Check& check : kChecks) {
    Diagnosis diagnosis;
    try {
      diagnosis = check.run(exam);
    } catch (const std::exception& failure) {
      diagnosis = {Health::failed, failure.what(), std::string(check.mend)};
    }
    report(check.name, diagnosis);
  }
}

}  // namespace redtag
