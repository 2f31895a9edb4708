#include "agent/rules/coercion.hpp"

#include <re2/re2.h>

#include "agent/rules/walk.hpp"
#include "platform/text.hpp"

namespace redtag::rules {
namespace {

std::optional<std::string> coerced_token(const Coercion& coercion, std::string_view original) {
  std::string text(coercion.trim ? trimmed(original) : original);
  if (coercion.upper) text = upper_case(text);
  if (coercion.number) {
    if (auto number = number_token(text)) return number;
  }
  if (text == original) return std::nullopt;
  return string_token(text);
}

}  // namespace

Coerced coerce(const std::vector<Coercion>& coercions, Value root, std::string_view json) {
  Coerced coerced;
  if (coercions.empty()) return coerced;
  const char* copied = json.data();
  for_each_value(root, json, [&](const Location& at, Value value, std::string_view token) {
    if (!value.is_string()) return;
    const auto coercion = std::ranges::find_if(
        coercions, [&](const Coercion& each) { return is_at(at, each.location); });
    if (coercion == coercions.end()) return;
    const auto replacement = coerced_token(*coercion, text_of(value));
    if (!replacement) return;
    coerced.json.append(copied, token.data()).append(*replacement);
    copied = token.data() + token.size();
    if (std::ranges::count(coerced.locations, coercion->location) == 0) {
      coerced.locations.push_back(coercion->location);
    }
  });
  if (!coerced.locations.empty()) coerced.json.append(copied, json.data() + json.size());
  return coerced;
}

std::optional<std::string> number_token(std::string_view text) {
  static const RE2 decimal(R"((-?)0*(\d+(?:\.\d+)?))");
  std::string sign;
  std::string digits;
  if (!RE2::FullMatch(text, decimal, &sign, &digits)) return std::nullopt;
  // Only what a 64-bit integer or a double holds exactly.
  if (digits.size() > (digits.find('.') == std::string::npos ? 18U : 16U)) return std::nullopt;
  return sign + digits;
}

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  }
  return upper;
}

}  // namespace redtag::rules
