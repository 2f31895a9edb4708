#pragma once

#include <simdjson.h>

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace redtag::rules {

using Value = simdjson::dom::element;

// A set of JSON types.
using Types = unsigned;
constexpr Types kNull = 1U;
constexpr Types kBoolean = 2U;
constexpr Types kInteger = 4U;
// A number written with a point or an exponent. 24.0 is one, and so is not an integer.
constexpr Types kReal = 8U;
constexpr Types kString = 16U;
constexpr Types kArray = 32U;
constexpr Types kObject = 64U;
constexpr Types kNumber = kInteger | kReal;
constexpr Types kAnyType = 127U;

// Not simdjson's is_double(), which is true of integers too.
[[gnu::flatten]] inline Types json_type(Value value) {
  using enum simdjson::dom::element_type;
  switch (value.type()) {
    case STRING: return kString;
    case INT64:
    case UINT64: return kInteger;
    case OBJECT: return kObject;
    case ARRAY: return kArray;
    case DOUBLE: return kReal;
    case BOOL: return kBoolean;
    default: return kNull;
  }
}

// Each of these needs a value of its type. Left to itself GCC calls simdjson's accessors, and
// passing their results through memory then takes a third of the time for a record.
[[gnu::flatten]] inline std::string_view text_of(Value value) {
  return value.get_string().value_unsafe();
}
[[gnu::flatten]] inline simdjson::dom::object members_of(Value value) {
  return value.get_object().value_unsafe();
}
[[gnu::flatten]] inline simdjson::dom::array items_of(Value value) {
  return value.get_array().value_unsafe();
}

// Orders doubles and 64-bit integers exactly, which no built-in type does on 32-bit ARM.
struct Number {
  double nearest = 0;
  std::int64_t remainder = 0;

  static Number of(Value number);
  std::partial_ordering operator<=>(const Number&) const = default;
};

// A number without its sign, in decimal as people wrote it: 0.3 is a multiple of 0.1.
struct Decimal {
  // Never ends in a zero, unless it is zero.
  std::uint64_t digits = 0;
  int exponent = 0;

  static Decimal of(Value number);
  bool is_multiple_of(const Decimal& step) const;
};

// Appends bytes that are the same for two values exactly when JSON Schema calls them equal.
void append_canonical(std::string& out, Value value);

// `text` as a JSON string.
std::string string_token(std::string_view text);

// Short and printable, for a message: "N512DL" with its quotes, 240, a list of 3 items.
std::string shown(Value value);
std::string shown_text(std::string_view text);
// "an integer or null"
std::string shown_types(Types types);

}  // namespace redtag::rules
