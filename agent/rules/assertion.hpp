#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agent/rules/findings.hpp"
#include "agent/rules/pattern.hpp"
#include "agent/rules/value.hpp"

namespace redtag::rules {

// A keyword that looks at one value and needs no subschema, such as `maximum`.
struct Assertion {
  enum class Test {
    at_least,
    at_most,
    above,
    below,
    multiple,
    size_at_least,
    size_at_most,
    among,
    pattern,
    date,
    date_time,
    unique,
  };

  // Nothing if `keyword` is not of this kind. Throws Fault::usage for a wrong argument.
  static std::optional<Assertion> compile(std::string_view keyword, Value argument);
  static Assertion matching(const Pattern& pattern, std::string_view source);

  // `value` must be of a type that it applies to. Adds what it cost to `steps`.
  bool holds(Value value, std::uint64_t& steps) const;

  Test test;
  // Values of other types pass.
  Types applies_to;
  Wording wording;

  Number limit{};
  Decimal step{};
  std::size_t size = 0;
  const Pattern* pattern = nullptr;
  // Canonical and sorted, and the types among them.
  std::vector<std::string> values{};
  Types value_types = kAnyType;
};

// Each throws Fault::usage for an argument of another kind.
std::size_t count_argument(Value argument);
std::string_view text_argument(Value argument);
simdjson::dom::array list_argument(Value argument);
simdjson::dom::object object_argument(Value argument);

}  // namespace redtag::rules
