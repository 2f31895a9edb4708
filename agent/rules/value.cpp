#include "agent/rules/value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "platform/json_writer.hpp"
#include "platform/text.hpp"

namespace redtag::rules {
namespace {

constexpr double kTwoTo63 = 0x1p63;
constexpr double kTwoTo64 = 0x1p64;
constexpr std::size_t kShownBytes = 60;

std::string integer_text(Value integer) {
  if (integer.is_int64()) return fmt::format_int(integer.get_int64().value_unsafe()).str();
  return fmt::format_int(integer.get_uint64().value_unsafe()).str();
}

// A whole number is written as the integer that it equals.
std::string canonical_real(double real) {
  if (real != std::floor(real) || real < -kTwoTo63 || real >= kTwoTo64) return fmt::to_string(real);
  return real < 0 ? fmt::to_string(static_cast<std::int64_t>(real))
                  : fmt::to_string(static_cast<std::uint64_t>(real));
}

void append_counted(std::string& out, std::string_view text) {
  out.append("\"").append(fmt::format_int(text.size()).c_str()).append(":").append(text);
}

void append_canonical_object(std::string& out, Value object) {
  std::vector<simdjson::dom::key_value_pair> members;
  for (const auto member : members_of(object)) members.push_back(member);
  std::ranges::sort(members, {}, &simdjson::dom::key_value_pair::key);
  out += '{';
  for (const auto& member : members) {
    append_counted(out, member.key);
    append_canonical(out, member.value);
  }
  out += '}';
}

}  // namespace

[[gnu::flatten]] Number Number::of(Value number) {
  const double nearest = number.get_double().value_unsafe();
  if (std::abs(nearest) < 0x1p53 || json_type(number) == kReal) return {nearest, 0};
  if (nearest < 0) {
    return {nearest, number.get_int64().value_unsafe() - static_cast<std::int64_t>(nearest)};
  }
  const std::uint64_t rounded = nearest < kTwoTo64 ? static_cast<std::uint64_t>(nearest) : 0;
  return {nearest, static_cast<std::int64_t>(number.get_uint64().value_unsafe() - rounded)};
}

Decimal Decimal::of(Value number) {
  // fmt gives the shortest text that reads back as the same double.
  const std::string text = json_type(number) == kReal
                               ? fmt::to_string(number.get_double().value_unsafe())
                               : integer_text(number);
  const std::size_t mark = text.find('e');
  Decimal decimal{.exponent = mark == std::string::npos ? 0 : std::stoi(text.substr(mark + 1))};
  bool after_point = false;
  for (const char c : text.substr(0, mark)) {
    after_point |= c == '.';
    if (c == '.' || c == '-') continue;
    decimal.digits = decimal.digits * 10 + static_cast<unsigned>(c - '0');
    if (after_point) --decimal.exponent;
  }
  for (; decimal.digits != 0 && decimal.digits % 10 == 0; decimal.digits /= 10) ++decimal.exponent;
  return decimal;
}

bool Decimal::is_multiple_of(const Decimal& step) const {
  if (digits == 0) return true;
  if (exponent < step.exponent) return false;
  // What `digits` does not cancel must be cancelled by the spare powers of ten.
  std::uint64_t rest = step.digits / std::gcd(digits, step.digits);
  for (int tens = std::min(exponent - step.exponent, 64); tens > 0; --tens) {
    rest /= std::gcd(rest, std::uint64_t{10});
  }
  return rest == 1;
}

void append_canonical(std::string& out, Value value) {
  switch (json_type(value)) {
    case kString: append_counted(out, text_of(value)); break;
    case kInteger: out.append(integer_text(value)) += ','; break;
    case kReal: out.append(canonical_real(value.get_double().value_unsafe())) += ','; break;
    case kObject: append_canonical_object(out, value); break;
    case kArray:
      out += '[';
      for (const Value item : items_of(value)) append_canonical(out, item);
      out += ']';
      break;
    default: out += shown(value);
  }
}

std::string string_token(std::string_view text) {
  std::string token;
  append_json_string(token, text);
  return token;
}

std::string shown_text(std::string_view text) {
  return '"' + printable(shortened(text, kShownBytes)) + '"';
}

std::string shown(Value value) {
  switch (json_type(value)) {
    case kString: return shown_text(text_of(value));
    case kInteger: return integer_text(value);
    case kReal: {
      const std::string text = fmt::to_string(value.get_double().value_unsafe());
      return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
    }
    case kObject: return "an object with " + counted(members_of(value).size(), "field");
    case kArray: return "a list of " + counted(items_of(value).size(), "item");
    case kBoolean: return value.get_bool().value_unsafe() ? "true" : "false";
    default: return "null";
  }
}

std::string shown_types(Types types) {
  static constexpr std::array<std::pair<Types, std::string_view>, 7> kWords{{
      {kString, "text"},
      {kNumber, "a number"},
      {kInteger, "an integer"},
      {kBoolean, "true or false"},
      {kArray, "a list"},
      {kObject, "an object"},
      {kNull, "null"},
  }};
  std::string text;
  for (const auto& [type, words] : kWords) {
    if ((types & type) != type) continue;
    text.append(text.empty() ? "" : " or ").append(words);
    types &= ~type;
  }
  return text;
}

}  // namespace redtag::rules
