#include "tests/support/scratch.hpp"

#include <fcntl.h>

#include <cstdlib>

namespace redtag::embedded {
std::string_view carried_files();
}

namespace redtag::testing {

Scratch::Scratch()
    : path_(std::filesystem::temp_directory_path() / ("redtag-" + to_hex(random_bytes(6)))) {
  std::filesystem::create_directory(path_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Path Scratch::write(const Path& name, std::string_view bytes) const {
  Path path = path_ / name;
  std::filesystem::create_directories(path.parent_path());
  File::open(path, O_WRONLY | O_CREAT | O_TRUNC).write(bytes);
  return path;
}

Path source_root() {
  if (std::filesystem::exists(REDTAG_SOURCE_DIR "/config")) return REDTAG_SOURCE_DIR;
  static const Scratch unpacked;
  for (static std::string_view rest = embedded::carried_files(); !rest.empty();) {
    const std::string_view name = take_line(rest);
    const auto size = static_cast<std::size_t>(parse_unsigned(take_line(rest)).value_or(0));
    unpacked.write(name, rest.substr(0, size));
    rest.remove_prefix(size);
  }
  return unpacked.path();
}

std::optional<Path> outside_data(const Path& name) {
  const char* folder = std::getenv("REDTAG_TEST_DATA");
  Path path = (folder != nullptr ? Path(folder) : source_root() / "../shared/data") / name;
  if (!std::filesystem::exists(path)) return std::nullopt;
  return path;
}

}  // namespace redtag::testing
