#include "tests/soak/gauges.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "platform/error.hpp"
#include "platform/text.hpp"

namespace redtag::testing {
namespace {

std::uint64_t status_field(pid_t process, std::string_view label) {
  const std::string status = read_file(fmt::format("/proc/{}/status", process), 1U << 16U);
  return std::stoull(status.substr(status.find(label) + label.size()));
}

// A leak raises every reading; a request or a reconnect that is under way raises only a few.
std::uint64_t median_of_quarter(const std::vector<std::uint64_t>& readings, int quarter) {
  std::vector<std::uint64_t> part(readings.begin() + std::ssize(readings) * quarter / 4,
                                  readings.begin() + std::ssize(readings) * (quarter + 1) / 4);
  std::ranges::sort(part);
  return part.at(part.size() / 2);
}

}  // namespace

void Gauge::expect_flat() const {
  if (readings.size() < 8) return fmt::print("{:<28} needs a longer run\n", name);
  const auto median = [&](int quarter) { return median_of_quarter(readings, quarter); };
  fmt::print("{:<28} by quarter {:>6} {:>6} {:>6} {:>6}, at most {:>6}\n", name, median(0),
             median(1), median(2), median(3), std::ranges::max(readings));
  EXPECT_LE(median(3), median(1) + slack) << name << " grows";
}

std::uint64_t private_kib(pid_t process) { return status_field(process, "RssAnon:"); }

std::uint64_t threads(pid_t process) { return status_field(process, "Threads:"); }

std::uint64_t descriptors(pid_t process) {
  const std::filesystem::directory_iterator open(fmt::format("/proc/{}/fd", process));
  return static_cast<std::uint64_t>(std::distance(open, {}));
}

std::uint64_t file_kib(const Path& file) { return file_size(file) / 1024; }

std::uint64_t files_in(const Path& folder) {
  const std::filesystem::recursive_directory_iterator all(folder);
  return static_cast<std::uint64_t>(std::distance(all, {}));
}

}  // namespace redtag::testing
