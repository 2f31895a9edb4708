#include "agent/station/damage.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/station/gate_file.hpp"
#include "agent/store/store.hpp"
#include "platform/folder_owner.hpp"
#include "platform/log.hpp"

namespace redtag {
namespace {

constexpr std::string_view kDamageFile = "damage";
constexpr std::string_view kDamageAdvice =
    ". Run `redtag salvage`, which keeps the file and rebuilds what can be read";

}  // namespace

std::string version_of_store(const Path& data) {
  struct stat file {};
  if (stat((data / Store::kDataFile).c_str(), &file) != 0) return "missing";
  return fmt::format("{} {} {}.{}", file.st_ino, file.st_size, file.st_mtim.tv_sec,
                     file.st_mtim.tv_nsec);
}

std::string with_advice(std::string_view finding) {
  return fmt::format("{}{}", finding, finding.ends_with(kDamageAdvice) ? "" : kDamageAdvice);
}

std::string note_damage(const Path& data, std::string_view finding) {
  std::string cause = with_advice(finding);
  set_gate_file(data, false);
  const AsFolderOwner owner(data);
  try {
    if (!noted_damage(data))
      replace_file(data / kDamageFile, fmt::format("{}\n{}\n", version_of_store(data), cause),
                   0644);
  } catch (const Error& failure) {
    log(LogLevel::error, "gate.unwritable", failure.what());
  }
  return cause;
}

std::optional<std::string> noted_damage(const Path& data) {
  if (!exists(data / kDamageFile)) return std::nullopt;
  try {
    const std::string note = read_file(data / kDamageFile, std::size_t{1} << 16U);
    std::string_view lines = note;
    if (take_line(lines) == version_of_store(data)) return std::string(trimmed(lines));
  } catch (const Error& failure) {
    // Another process has just forgotten it.
    if (failure.fault() != Fault::not_found) throw;
  }
  return std::nullopt;
}

void forget_damage(const Path& data) { unlink((data / kDamageFile).c_str()); }

}  // namespace redtag
