#include "agent/station/gate_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <fmt/format.h>
#include "platform/error.hpp"
#include "platform/folder_owner.hpp"
#include "platform/log.hpp"

namespace redtag {
namespace {

constexpr std::string_view kGateFile = "gate";
constexpr std::string_view kScan = "scan\n";
constexpr std::string_view kStop = "stop\n";
constexpr std::string_view kDamageFile = "damage";

std::string version_of_store(const Path& data) {
  std::error_code missing;
  return fmt::to_string(last_write_time(data / "data.mdb", missing).time_since_epoch().count());
}

bool gate_file_says(const Path& data, std::string_view word) {
  const File gate(open((data / kGateFile).c_str(), O_RDONLY | O_CLOEXEC), "the gate file");
  return gate && gate.read(word.size() + 1) == word;
}

}  // namespace

bool gate_file_says_scan(const Path& data) { return gate_file_says(data, kScan); }

void set_gate_file(const Path& data, bool scan) {
  const std::string_view word = scan ? kScan : kStop;
  const AsFolderOwner owner(data);
  try {
    if (!gate_file_says(data, word)) replace_file(data / kGateFile, word, 0644);
  } catch (const Error& failure) {
    // Removing needs no room on the disk.
    if (!scan) unlink((data / kGateFile).c_str());
    log(LogLevel::error, "gate.unwritable", failure.what());
  }
}

void note_damage(const Path& data, std::string_view damage) {
  try {
    replace_file(data / kDamageFile, fmt::format("{}\n{}\n", version_of_store(data), damage), 0644);
  } catch (const Error& failure) {
    log(LogLevel::error, "gate.unwritable", failure.what());
  }
}

std::optional<std::string> noted_damage(const Path& data) {
  if (!exists(data / kDamageFile)) return std::nullopt;
  const std::string note = read_file(data / kDamageFile, std::size_t{1} << 16U);
  std::string_view lines = note;
  if (take_line(lines) != version_of_store(data)) return std::nullopt;
  return fmt::format("{} (found earlier; `redtag verify` looks again)", trimmed(lines));
}

void forget_damage(const Path& data) { unlink((data / kDamageFile).c_str()); }

}  // namespace redtag
