#pragma once

#include <fmt/core.h>

#include <cstdlib>
#include <ctime>
#include <random>
#include <string>

namespace redtag::testing {

// Records of about 117 bytes that compress no better than real ones: five random part numbers to a
// work order, on one of 500 aircraft. No two are the same line.
class Workload {
 public:
  // Workloads with different numbers share aircraft, but no work order.
  explicit Workload(unsigned number) : number_(number), random_(number) {}

  static std::string tail(std::uint64_t aircraft) { return fmt::format("N{}DL", 100 + aircraft); }
  std::string work_order(std::uint64_t record) const {
    return fmt::format("WO-{:03}-{:06}", number_, record / 5);
  }

  std::string next(bool bad) {
    if (made_ % 5 == 0) tail_ = tail(random_() % 500);
    const std::uint64_t record = made_++;
    const std::uint64_t chapter = 21 + random_() % 60 + (bad ? 200 : 0);
    return fmt::format(
        R"({{"aircraft_registration": "{}", "ata_chapter": {}, "part_number": "{:08X}-{}", "work_order_id": "{}"}})",
        tail_, chapter, random_(), record % 5, work_order(record));
  }

 private:
  unsigned number_;
  std::mt19937 random_;
  std::uint64_t made_ = 0;
  std::string tail_;
};

// In seconds. The thread's processor time tells slow work from a busy machine.
struct Took {
  double wall = 0;
  double processor = 0;
};

template <typename Work>
Took time_of(Work work) {
  const auto seconds_on = [](clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
  };
  const Took start{seconds_on(CLOCK_MONOTONIC), seconds_on(CLOCK_THREAD_CPUTIME_ID)};
  work();
  return {seconds_on(CLOCK_MONOTONIC) - start.wall,
          seconds_on(CLOCK_THREAD_CPUTIME_ID) - start.processor};
}

// A figure means little if the machine was busy with something else.
inline void print_load() {
  double load = 0;
  if (getloadavg(&load, 1) == 1) fmt::print("load average {:.1f}\n", load);
}

}  // namespace redtag::testing
