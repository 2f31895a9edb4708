#pragma once

#include <chrono>
#include <csignal>
#include <thread>

#include "tests/power/dice.hpp"
#include "tests/power/logbook.hpp"

namespace redtag::testing {

// Kills a program at a random moment within `longest`, whatever the test is doing then. That loses
// nothing by itself; it only fixes the moment that `Disk::cut_power` keeps.
class Fuse {
 public:
  Fuse(Process& program, Dice& dice, std::chrono::microseconds longest)
      : program_(program),
        thread_([pid = program.pid(),
                 delay = dice.below(static_cast<std::uint64_t>(longest.count()) + 1)] {
          std::this_thread::sleep_for(std::chrono::microseconds(delay));
          kill(pid, SIGKILL);
        }) {}

  // Until this returns nobody may reap the program, lest its id go to another.
  Finished wait() {
    thread_.join();
    Finished end = program_.wait();
    require(end.status == 0 || end.status == 3 || end.status == 128 + SIGKILL,
            "it did not run unaided, but ended with {}: {}", end.status, end.err);
    return end;
  }

 private:
  Process& program_;
  std::jthread thread_;
};

// Waits until the program has logged `event`, and returns how long that took.
inline std::chrono::microseconds await_log(Process& program, std::string_view event) {
  const Milliseconds start = system_clock().uptime();
  const auto logged = [&] { return program.err().find(event) != std::string::npos; };
  const bool started = eventually([&] { return logged() || !program.running(); }) && logged();
  require(started, "it did not start unaided: {}", program.err());
  return system_clock().uptime() - start;
}

}  // namespace redtag::testing
