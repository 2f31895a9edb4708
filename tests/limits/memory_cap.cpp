#include "tests/limits/memory_cap.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "platform/text.hpp"

namespace redtag::testing {
namespace {

std::uint64_t overhead() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  constexpr bool kSanitized = true;
#else
  constexpr bool kSanitized = false;
#endif
  const bool emulated = redtag_command().size() > 1;
  return kSanitized || emulated ? 600'000'000 : 0;
}

std::uint64_t bytes_of(std::string_view status, std::string_view name) {
  const std::size_t at = status.find(name);
  if (at == std::string_view::npos) return 0;
  status.remove_prefix(at + name.size());
  return 1024 * parse_unsigned(trimmed(status.substr(0, status.find("kB")))).value_or(0);
}

}  // namespace

MemoryCap::MemoryCap(const Process& process, std::uint64_t bytes)
    : pid_(process.pid()),
      status_(File::for_reading(fmt::format("/proc/{}/status", pid_))),
      cap_(bytes + overhead()),
      watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

MemoryCap::~MemoryCap() {
  watcher_ = {};
  EXPECT_LE(peak_, cap_) << "bytes of private memory";
  if (peak_ > 1'000'000) fmt::print("peak private memory: {} kB\n", peak_ / 1000);
}

// The high-water mark shows a peak that fell between two looks.
void MemoryCap::watch(const std::stop_token& stop) {
  std::array<char, 4096> buffer{};
  while (!stop.stop_requested()) {
    const ssize_t size = pread(status_.descriptor(), buffer.data(), buffer.size(), 0);
    if (size <= 0) return;
    const std::string_view status(buffer.data(), static_cast<std::size_t>(size));
    // Until it starts the program, a child has the test's own memory.
    if (status.find("redtag") < status.find('\n') || status.find("qemu") < status.find('\n')) {
      const std::uint64_t highest = bytes_of(status, "VmHWM:");
      const std::uint64_t shared = bytes_of(status, "RssFile:") + bytes_of(status, "RssShmem:");
      peak_ = std::max(peak_, highest - std::min(highest, shared));
    }
    if (peak_ > cap_) return void(kill(pid_, SIGKILL));
    std::this_thread::sleep_for(Milliseconds(2));
  }
}

Finished run_capped(const Arguments& command, std::string_view input, std::uint64_t bytes) {
  Process process(command);
  const MemoryCap cap(process, bytes);
  process.write(input);
  return process.wait();
}

}  // namespace redtag::testing
