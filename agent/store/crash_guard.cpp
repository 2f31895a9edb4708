#include "agent/store/crash_guard.hpp"

#include <array>
#include <atomic>
#include <csetjmp>
#include <csignal>

namespace redtag {
namespace {

constexpr std::array kCrashSignals{SIGSEGV, SIGBUS, SIGFPE};

thread_local sigjmp_buf* landing = nullptr;
std::array<struct sigaction, kCrashSignals.size()> earlier_handlers;

void on_crash(int /*signal*/) {
  trip_crash_guard();
  // Not the store's doing: the instruction runs again and meets the earlier handler.
  for (std::size_t index = 0; index < kCrashSignals.size(); ++index) {
    sigaction(kCrashSignals[index], &earlier_handlers[index], nullptr);
  }
}

}  // namespace

void install_crash_guard() {
  struct sigaction action {};
  action.sa_handler = on_crash;
  // The signal stays unblocked, so `survives` need not save the mask, which takes a system call.
  action.sa_flags = SA_NODEFER;
  for (std::size_t index = 0; index < kCrashSignals.size(); ++index) {
    struct sigaction earlier {};
    sigaction(kCrashSignals[index], &action, &earlier);
    if (earlier.sa_handler != on_crash) earlier_handlers[index] = earlier;
  }
}

void trip_crash_guard() {
  if (landing != nullptr) siglongjmp(*landing, 1);  // NOLINT: nothing else leaves a crashed call
}

bool survives(void (*call)(const void*), const void* context) {
  sigjmp_buf here;
  if (sigsetjmp(here, 0) != 0) {  // NOLINT: as above
    landing = nullptr;
    return false;
  }
  landing = &here;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  call(context);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  landing = nullptr;
  return true;
}

}  // namespace redtag
