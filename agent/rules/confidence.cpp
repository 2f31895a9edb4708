#include "agent/rules/confidence.hpp"

#include <fmt/core.h>

#include "agent/rules/validator.hpp"

namespace redtag::rules {

ConfidenceFloor::ConfidenceFloor(std::string field, double floor)
    : field_(std::move(field)), floor_(floor) {}

std::size_t ConfidenceFloor::check(Value record, Findings& findings) const {
  Value readings;
  if (record[field_].get(readings) != simdjson::SUCCESS || readings.is_null()) return 0;
  // A schema that lets anything stand here must not let it past the floor.
  const bool unchallenged = findings.count() == 0;
  const Location top;
  const Location at = top.member(field_);
  if (!readings.is_object()) {
    if (unchallenged) add_wrong_type(kObject, readings, at, findings);
    return 0;
  }
  std::size_t low = 0;
  for (const auto [name, reading] : members_of(readings)) {
    if (!reading.is_number()) {
      if (unchallenged && !reading.is_null())
        add_wrong_type(kNumber, reading, at.member(name), findings);
    } else if (Number::of(reading).nearest < floor_) {
      ++low;
      findings.add(
          top.member(name), kLowConfidence, "low confidence",
          fmt::format(
              "was read with confidence {}; expected at least {}. Check it against the page",
              shown(reading), floor_));
    }
  }
  return low;
}

}  // namespace redtag::rules
