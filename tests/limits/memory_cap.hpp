#pragma once

#include <cstdint>
#include <thread>

#include "tests/support/process.hpp"
#include "tests/support/trials.hpp"

namespace redtag::testing {

// A station's aim, the cap for the exceptions in docs/limits.md, and the hub's.
constexpr std::uint64_t kStationMemory = 16'000'000;
constexpr std::uint64_t kWorstMemory = 40'000'000;
constexpr std::uint64_t kHubMemory = 64'000'000;

// Input that is slow under a sanitizer is left to `scripts/test-long limits`.
inline bool long_form() { return trial_count(0) > 0; }

// Kills a process whose private memory passes `bytes`, and fails the test. The kernel's own limits
// count address space, which a sanitizer, an emulator and every thread reserve without using. The
// first two also use much, so under them the cap only catches a runaway.
class MemoryCap {
 public:
  MemoryCap(const Process& process, std::uint64_t bytes);
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;
  ~MemoryCap();

 private:
  void watch(const std::stop_token& stop);

  pid_t pid_;
  File status_;
  std::uint64_t cap_;
  std::uint64_t peak_ = 0;
  std::jthread watcher_;
};

Finished run_capped(const Arguments& command, std::string_view input = {},
                    std::uint64_t bytes = kStationMemory);

}  // namespace redtag::testing
