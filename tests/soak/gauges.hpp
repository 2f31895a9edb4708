#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "platform/files.hpp"

namespace redtag::testing {

// Something that must not grow while the work stays the same.
struct Gauge {
  std::string name;
  // What it may rise by for other reasons than a leak.
  std::uint64_t slack = 0;
  std::function<std::uint64_t()> read;
  // Readings count only once this holds.
  std::function<bool()> warm = [] { return true; };
  std::vector<std::uint64_t> readings = {};

  // Prints how it went, and fails the test if the last quarter of the readings lies above the
  // second. The first is the warm-up.
  void expect_flat() const;
};

std::uint64_t private_kib(pid_t process);
std::uint64_t threads(pid_t process);
std::uint64_t descriptors(pid_t process);
std::uint64_t file_kib(const Path& file);
// In all the folders below it too.
std::uint64_t files_in(const Path& folder);

}  // namespace redtag::testing
