#pragma once

#include "platform/clock.hpp"

namespace redtag::testing {

// Stands still until a test moves it.
struct FakeClock final : Clock {
  Time wall = std::chrono::sys_days(std::chrono::year(2027) / 3 / 1);
  bool steered = false;
  Milliseconds running{1'000'000};

  void advance(Milliseconds step) {
    wall += step;
    running += step;
  }

  Time now() const override { return wall; }
  bool synchronised() const override { return steered; }
  Milliseconds uptime() const override { return running; }
};

}  // namespace redtag::testing
