#include "platform/clock.hpp"

#include <fmt/core.h>
#include <sys/timex.h>

#include <cstdint>
#include <ctime>

#include "platform/text.hpp"

namespace redtag {
namespace {

static_assert(sizeof(time_t) == 8, "compile this file with _TIME_BITS=64, or it fails in 2038");

Milliseconds read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + Milliseconds(time.tv_nsec / 1'000'000);
}

class SystemClock final : public Clock {
 public:
  Time now() const override { return Time(read_clock(CLOCK_REALTIME)); }

  bool synchronised() const override {
    timex query{};
    const int state = adjtimex(&query);
    return state >= 0 && state != TIME_ERROR;
  }

  Milliseconds uptime() const override { return read_clock(CLOCK_MONOTONIC); }
};

}  // namespace

const Clock& system_clock() {
  static const SystemClock clock;
  return clock;
}

std::string format_time(Time time) {
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(midnight);
  const std::chrono::hh_mm_ss day(time - midnight);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     day.hours().count(), day.minutes().count(), day.seconds().count(),
                     day.subseconds().count());
}

std::optional<Time> parse_time(std::string_view text) {
  namespace chrono = std::chrono;
  constexpr std::string_view kShape = "0000-00-00T00:00:00.000Z";
  if (text.size() != kShape.size()) return std::nullopt;
  for (std::size_t index = 0; index < kShape.size(); ++index) {
    const bool digit = text[index] >= '0' && text[index] <= '9';
    if (kShape[index] == '0' ? !digit : text[index] != kShape[index]) return std::nullopt;
  }
  const auto part = [&](std::size_t start, std::size_t size) {
    return static_cast<int>(parse_unsigned(text.substr(start, size)).value_or(0));
  };
  const auto date = chrono::year(part(0, 4)) / part(5, 2) / part(8, 2);
  if (!date.ok() || part(11, 2) > 23 || part(14, 2) > 59 || part(17, 2) > 59) return std::nullopt;
  return chrono::sys_days(date) + chrono::hours(part(11, 2)) + chrono::minutes(part(14, 2)) +
         chrono::seconds(part(17, 2)) + Milliseconds(part(20, 3));
}

}  // namespace redtag
