#include "tests/power/fuse.hpp"

#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>

#include "tests/power/logbook.hpp"

namespace redtag::testing {
namespace {

// Enough to get through a hot folder's round, from the image's copy to the erased bookmark.
constexpr std::uint64_t kMostSyncEdges = 60;
// For a program that syncs no more.
constexpr Milliseconds kLongestTrace{300};
constexpr int kSystemCallStop = SIGTRAP | 0x80;

// LMDB ends a commit with a write of this size to a descriptor that syncs by itself.
bool enters_sync(const __ptrace_syscall_info& call) {
  const auto number = call.entry.nr;
  return number == SYS_fsync || number == SYS_fdatasync || number == SYS_syncfs ||
         (number == SYS_pwrite64 && call.entry.args[2] > 64 && call.entry.args[2] < 256);
}

// Leaves the program stopped as it enters or leaves a sync, after letting `edges` such moments
// pass. False if it ended first, or may not be traced.
bool trace_to_sync(pid_t program, std::uint64_t edges) {
  if (ptrace(PTRACE_SEIZE, program, nullptr, long{PTRACE_O_TRACESYSGOOD}) != 0) return false;
  ptrace(PTRACE_INTERRUPT, program, nullptr, nullptr);
  for (bool in_sync = false;;) {
    siginfo_t stop{};
    waitid(P_PID, static_cast<id_t>(program), &stop, WSTOPPED | WEXITED | WNOWAIT);
    if (stop.si_code != CLD_TRAPPED) return false;
    if (stop.si_status == kSystemCallStop) {
      __ptrace_syscall_info call{};
      ptrace(PTRACE_GET_SYSCALL_INFO, program, sizeof call, &call);
      if (call.op == PTRACE_SYSCALL_INFO_ENTRY) in_sync = enters_sync(call);
      if (in_sync && edges-- == 0) return true;
    }
    const long signal_to_pass_on = stop.si_status < NSIG ? stop.si_status : 0;
    ptrace(PTRACE_SYSCALL, program, nullptr, signal_to_pass_on);
  }
}

}  // namespace

Fuse::Fuse(Process& program, Dice& dice, std::chrono::microseconds span, Aim aim)
    : program_(program) {
  std::chrono::microseconds delay(dice.below(static_cast<std::uint64_t>(span.count()) + 1));
  if (aim == Aim::at_a_sync) {
    delay = 2 * span + kLongestTrace;
    tracer_ = std::jthread([this, edges = dice.below(1 + dice.below(kMostSyncEdges))] {
      reached_sync_ = trace_to_sync(program_.pid(), edges);
      if (reached_sync_) blow();
    });
  }
  timer_ = std::jthread([this, delay] {
    std::unique_lock lock(mutex_);
    blowing_.wait_for(lock, delay, [this] { return blown_; });
    lock.unlock();
    blow();
  });
}

void Fuse::blow() {
  const std::lock_guard lock(mutex_);
  kill(program_.pid(), SIGKILL);
  blown_ = true;
  blowing_.notify_all();
}

bool Fuse::blown() const {
  const std::lock_guard lock(mutex_);
  return blown_;
}

bool Fuse::wait() {
  timer_.join();
  if (tracer_.joinable()) tracer_.join();
  const Finished end = program_.wait();
  const bool refused = end.status == 1 && end.err.find("the store is full") != std::string::npos;
  require(end.status == 0 || end.status == 128 + SIGKILL || refused,
          "it did not run unaided, but ended with {}: {}", end.status, end.err);
  return reached_sync_;
}

std::chrono::microseconds await_log(Process& program, std::string_view event) {
  const Milliseconds start = system_clock().uptime();
  const auto logged = [&] { return program.err().find(event) != std::string::npos; };
  const bool started = eventually([&] { return logged() || !program.running(); }) && logged();
  require(started, "it did not start unaided: {}", program.err());
  return system_clock().uptime() - start;
}

}  // namespace redtag::testing
