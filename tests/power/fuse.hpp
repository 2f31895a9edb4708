#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "tests/power/dice.hpp"
#include "tests/support/process.hpp"

namespace redtag::testing {

// Kills a program at a random moment, whatever the test is doing then. That loses nothing by
// itself; it only fixes the moment that `Disk::cut_power` keeps.
//
// By the clock alone most cuts would find the program idle. So `at_a_sync` traces it, and kills it
// just before or just after one of its next syncs, where the disk's contents change.
class Fuse {
 public:
  enum class Aim { by_the_clock, at_a_sync };

  // By the clock, it blows within `span`.
  Fuse(Process& program, Dice& dice, std::chrono::microseconds span, Aim aim);

  bool blown() const;
  // Until this returns nobody may wait for the program, lest its id go to another. Says whether
  // it blew at a sync. Throws BrokenPromise if the program had failed by itself.
  bool wait();

 private:
  void blow();

  Process& program_;
  mutable std::mutex mutex_;
  std::condition_variable blowing_;
  bool blown_ = false;
  bool reached_sync_ = false;
  std::jthread timer_;
  std::jthread tracer_;
};

// Waits until the program has logged `event`, and returns how long that took.
std::chrono::microseconds await_log(Process& program, std::string_view event);

}  // namespace redtag::testing
