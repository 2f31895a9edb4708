#include "agent/station/gate_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "platform/error.hpp"
#include "platform/folder_owner.hpp"
#include "platform/log.hpp"

namespace redtag {
namespace {

constexpr std::string_view kGateFile = "gate";
constexpr std::string_view kScan = "scan\n";
constexpr std::string_view kStop = "stop\n";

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

}  // namespace redtag
