#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace redtag {

using Milliseconds = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Milliseconds>;

// Decisions take their time from here, so that a test can drive them.
class Clock {
 public:
  virtual ~Clock() = default;

  // The wall clock, which may be wrong and may jump. For the record, never for a timeout.
  virtual Time now() const = 0;
  // Whether a time server is steering the wall clock.
  virtual bool synchronised() const = 0;
  // Only ever grows, from an arbitrary start.
  virtual Milliseconds uptime() const = 0;
};

const Clock& system_clock();

// "2027-01-02T16:04:05.006Z", and back.
std::string format_time(Time time);
std::optional<Time> parse_time(std::string_view text);

}  // namespace redtag
