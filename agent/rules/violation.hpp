#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>

namespace redtag {

// A judgement lists this many, and then one that says how many more there are.
constexpr std::size_t kMaxViolations = 100;

constexpr std::string_view kLowConfidence = "low_confidence";
constexpr std::string_view kNotListed = "not_listed";

// One way in which a record breaks the rules.
struct Violation {
  // Dotted, as in "parts.0.serial". Empty for the whole record.
  std::string location;
  // Stable, for programs: "type", "required", "not_json".
  std::string code;
  // A few words without the value, so that like violations add up: "not an integer".
  std::string cause;
  // A sentence for a records engineer: the field, its value and what was expected.
  std::string message;

  static auto fields(auto& self) {
    return std::tie(self.location, self.code, self.cause, self.message);
  }
  bool operator==(const Violation&) const = default;
};

// "ata_chapter: not an integer"
inline std::string located_cause(const Violation& violation) {
  return (violation.location.empty() ? "record" : violation.location) + ": " + violation.cause;
}

}  // namespace redtag
