#include "agent/store/crash_guard.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>
#include <utility>

namespace redtag {
namespace {

constexpr std::array kCrashSignals{SIGSEGV, SIGBUS, SIGFPE};

thread_local const std::string* current_report = nullptr;
std::array<struct sigaction, kCrashSignals.size()> earlier_handlers;
std::function<void(const std::string&)> last_act;

void on_crash(int /*signal*/) {
  CrashGuard::trip();
  // Not the store's doing: the instruction runs again and meets the earlier handler.
  for (std::size_t index = 0; index < kCrashSignals.size(); ++index) {
    sigaction(kCrashSignals[index], &earlier_handlers[index], nullptr);
  }
}

}  // namespace

void CrashGuard::install() {
  static std::once_flag installed;
  std::call_once(installed, [] {
    struct sigaction action {};
    action.sa_handler = on_crash;
    for (std::size_t index = 0; index < kCrashSignals.size(); ++index) {
      sigaction(kCrashSignals[index], &action, &earlier_handlers[index]);
    }
  });
}

void CrashGuard::trip() {
  if (current_report == nullptr) return;
  [[maybe_unused]] const auto written =
      write(STDERR_FILENO, current_report->data(), current_report->size());
  if (last_act) std::exchange(last_act, nullptr)(*current_report);
  _exit(1);
}

void CrashGuard::set_last_act(std::function<void(const std::string&)> act) {
  last_act = std::move(act);
}

CrashGuard::CrashGuard(const std::string& report) : outer_(std::exchange(current_report, &report)) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

CrashGuard::~CrashGuard() {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  current_report = outer_;
}

}  // namespace redtag
