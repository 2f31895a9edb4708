#include "agent/rules/dates.hpp"

#include <re2/re2.h>

#include <chrono>

#include "platform/text.hpp"

namespace redtag::rules {
namespace {

constexpr std::size_t kDateLength = 10;

// `digits` has been matched as such.
int number_in(std::string_view digits) { return static_cast<int>(*parse_unsigned(digits)); }

int minutes_in(std::string_view hours_and_minutes) {
  return number_in(hours_and_minutes.substr(0, 2)) * 60 + number_in(hours_and_minutes.substr(3, 2));
}

}  // namespace

bool is_date(std::string_view text) {
  static const RE2 shape(R"(\d{4}-\d\d-\d\d)");
  return RE2::FullMatch(text, shape) &&
         (std::chrono::year(number_in(text.substr(0, 4))) / number_in(text.substr(5, 2)) /
          number_in(text.substr(8, 2)))
             .ok();
}

bool is_date_time(std::string_view text) {
  static const RE2 shape(R"([Tt](?:[01]\d|2[0-3]):[0-5]\d:(?:[0-5]\d|60)(?:\.\d+)?)"
                         R"((?:[Zz]|[-+](?:[01]\d|2[0-3]):[0-5]\d))");
  if (!is_date(text.substr(0, kDateLength))) return false;
  const std::string_view time = text.substr(kDateLength);
  if (!RE2::FullMatch(time, shape)) return false;
  if (time.substr(7, 2) != "60") return true;

  // A leap second is the last of a day in UTC.
  constexpr int kDay = 24 * 60;
  int minute = minutes_in(time.substr(1));
  if (const std::size_t sign = time.find_first_of("+-"); sign != std::string_view::npos) {
    minute += (time[sign] == '+' ? -1 : 1) * minutes_in(time.substr(sign + 1));
  }
  return (minute + kDay) % kDay == kDay - 1;
}

}  // namespace redtag::rules
