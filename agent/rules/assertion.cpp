#include "agent/rules/assertion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "agent/rules/dates.hpp"
#include "platform/error.hpp"
#include "platform/text.hpp"

namespace redtag::rules {
namespace {

using Test = Assertion::Test;

struct Bound {
  std::string_view keyword;
  Test test;
  Types applies_to;
  std::string_view code;
  std::string_view cause;
  std::string_view expected;
  // What is counted, for a bound on size.
  std::string_view unit{};
};

// clang-format off
constexpr std::array<Bound, 11> kBounds{{
  {"minimum", Test::at_least, kNumber, "minimum", "below", "at least"},
  {"maximum", Test::at_most, kNumber, "maximum", "above", "at most"},
  {"exclusiveMinimum", Test::above, kNumber, "exclusive_minimum", "not above", "more than"},
  {"exclusiveMaximum", Test::below, kNumber, "exclusive_maximum", "not below", "less than"},
  {"multipleOf", Test::multiple, kNumber, "multiple_of", "not a multiple of", "a multiple of"},
  {"minLength", Test::size_at_least, kString, "min_length", "shorter than", "at least", "character"},
  {"maxLength", Test::size_at_most, kString, "max_length", "longer than", "at most", "character"},
  {"minItems", Test::size_at_least, kArray, "min_items", "fewer than", "at least", "item"},
  {"maxItems", Test::size_at_most, kArray, "max_items", "more than", "at most", "item"},
  {"minProperties", Test::size_at_least, kObject, "min_properties", "fewer than", "at least", "field"},
  {"maxProperties", Test::size_at_most, kObject, "max_properties", "more than", "at most", "field"},
}};
// clang-format on

void expect_argument(Value argument, Types types) {
  if ((json_type(argument) & types) == 0) {
    fail(Fault::usage, "must be {}, not {}", shown_types(types), shown(argument));
  }
}

Assertion bounded(const Bound& bound, Value argument) {
  expect_argument(argument, kNumber);
  Assertion assertion{
      bound.test, bound.applies_to, {}, Number::of(argument), Decimal::of(argument)};
  if (bound.test == Test::multiple && assertion.limit.nearest <= 0) {
    fail(Fault::usage, "must be above 0");
  }
  if (!bound.unit.empty()) assertion.size = count_argument(argument);
  const std::string limit =
      bound.unit.empty() ? shown(argument) : counted(assertion.size, bound.unit);
  assertion.wording = {bound.code, fmt::format("{} {}", bound.cause, limit),
                       fmt::format("{} {}", bound.expected, limit)};
  return assertion;
}

template <typename Values>
Assertion among(std::string_view code, const Values& values) {
  constexpr std::size_t kListed = 8;
  Assertion assertion{Test::among, kAnyType, {code, "not an allowed value", ""}};
  assertion.value_types = 0;
  std::string listed;
  for (const Value value : values) {
    append_canonical(assertion.values.emplace_back(), value);
    assertion.value_types |= json_type(value) == kReal ? kNumber : json_type(value);
    if (assertion.values.size() <= kListed) listed += (listed.empty() ? "" : ", ") + shown(value);
  }
  const std::size_t count = assertion.values.size();
  if (count > kListed) listed += fmt::format(" and {} more", with_commas(count - kListed));
  assertion.wording.expected = count == 0 ? "no value" : (count == 1 ? "" : "one of ") + listed;
  std::ranges::sort(assertion.values);
  return assertion;
}

Assertion formatted(std::string_view format) {
  if (format == "date") {
    return {Test::date, kString, {"format", "not a date", "a date such as 2027-01-31"}};
  }
  if (format != "date-time") {
    fail(Fault::usage, "{} cannot be checked; only date and date-time can, so use a pattern",
         shown_text(format));
  }
  return {Test::date_time,
          kString,
          {"format", "not a date and time", "a date and time such as 2027-01-31T16:04:05Z"}};
}

// Text is measured in code points.
[[gnu::flatten]] std::size_t size_of(Value value) {
  if (!value.is_string())
    return value.is_array() ? items_of(value).size() : members_of(value).size();
  return static_cast<std::size_t>(
      std::ranges::count_if(text_of(value), [](unsigned char c) { return (c & 0xC0U) != 0x80; }));
}

bool is_among(const std::vector<std::string>& values, Value value, std::uint64_t& steps) {
  std::string canonical;
  append_canonical(canonical, value);
  steps += canonical.size();
  return std::ranges::binary_search(values, canonical);
}

bool has_unique_items(Value array, std::uint64_t& steps) {
  using Span = std::pair<std::uint32_t, std::uint32_t>;
  std::string all;
  std::vector<Span> spans;
  spans.reserve(items_of(array).size());
  for (const Value item : items_of(array)) {
    const std::size_t start = all.size();
    append_canonical(all, item);
    spans.emplace_back(start, all.size() - start);
  }
  steps += 4 * std::uint64_t{all.size()};
  const auto canonical = [&](Span span) {
    return std::string_view(all).substr(span.first, span.second);
  };
  std::ranges::sort(spans, {}, canonical);
  return std::ranges::adjacent_find(spans, {}, canonical) == spans.end();
}

}  // namespace

std::optional<Assertion> Assertion::compile(std::string_view keyword, Value argument) {
  const auto* bound = std::ranges::find(kBounds, keyword, &Bound::keyword);
  if (bound != kBounds.end()) return bounded(*bound, argument);
  if (keyword == "enum") return among("enum", list_argument(argument));
  if (keyword == "const") return among("const", std::array{argument});
  if (keyword == "format") return formatted(text_argument(argument));
  if (keyword != "uniqueItems") return std::nullopt;
  expect_argument(argument, kBoolean);
  return Assertion{Test::unique,
                   argument.get_bool().value_unsafe() ? kArray : 0,
                   {"unique_items", "a repeated item", "no item twice"}};
}

Assertion Assertion::matching(const Pattern& pattern, std::string_view source) {
  return {.test = Test::pattern,
          .applies_to = kString,
          .wording = {"pattern", "not in the expected form",
                      "text that matches " + printable(shortened(source, 120))},
          .pattern = &pattern};
}

bool Assertion::holds(Value value, std::uint64_t& steps) const {
  if (value.is_string()) steps += text_of(value).size() / 4;
  switch (test) {
    case Test::at_least: return Number::of(value) >= limit;
    case Test::at_most: return Number::of(value) <= limit;
    case Test::above: return Number::of(value) > limit;
    case Test::below: return Number::of(value) < limit;
    case Test::multiple: return Decimal::of(value).is_multiple_of(step);
    case Test::size_at_least: return size_of(value) >= size;
    case Test::size_at_most: return size_of(value) <= size;
    case Test::among: return is_among(values, value, steps);
    case Test::pattern: return pattern->matches(text_of(value));
    case Test::date: return is_date(text_of(value));
    case Test::date_time: return is_date_time(text_of(value));
    case Test::unique: return has_unique_items(value, steps);
  }
  return false;
}

std::size_t count_argument(Value argument) {
  expect_argument(argument, kNumber);
  const double count = argument.get_double().value_unsafe();
  if (count < 0 || count != std::floor(count)) {
    fail(Fault::usage, "must be a whole number, 0 or more");
  }
  // No record comes near this, and it fits every size_t.
  return static_cast<std::size_t>(std::min(count, 4e9));
}

std::string_view text_argument(Value argument) {
  expect_argument(argument, kString);
  return text_of(argument);
}

simdjson::dom::array list_argument(Value argument) {
  expect_argument(argument, kArray);
  return items_of(argument);
}

simdjson::dom::object object_argument(Value argument) {
  expect_argument(argument, kObject);
  return members_of(argument);
}

}  // namespace redtag::rules
