#pragma once

#include <algorithm>
#include <thread>

#include "platform/clock.hpp"

namespace redtag::testing {

// How long a test waits for what should happen. Only a failing test waits this long, so it is
// generous enough for a loaded machine, a sanitizer or an emulator.
inline constexpr Milliseconds kPatience{60'000};

// Asks `holds` again and again; false if it has not said yes within `timeout`.
template <typename Predicate>
[[nodiscard]] bool eventually(Predicate holds, Milliseconds timeout = kPatience) {
  const Milliseconds start = system_clock().uptime();
  while (!holds()) {
    const Milliseconds waited = system_clock().uptime() - start;
    if (waited >= timeout) return false;
    std::this_thread::sleep_for(std::min(Milliseconds(2) + waited / 8, Milliseconds(200)));
  }
  return true;
}

}  // namespace redtag::testing
