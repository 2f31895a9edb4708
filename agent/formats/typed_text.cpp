#include "agent/formats/typed_text.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "platform/text.hpp"

namespace redtag {
namespace {

bool is_all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// Decimal digits only. A comma could be a decimal or a thousands mark, and a spreadsheet's 1.2E+11
// has already lost digits, so both stay text.
std::optional<std::string> as_json_number(const FieldType& type, std::string_view text) {
  constexpr std::size_t kMostDigits = 18;
  using Kind = FieldType::Kind;
  if (type.kind != Kind::integer && type.kind != Kind::number) return std::nullopt;
  text = trimmed(text);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const std::size_t point = std::min(text.find('.'), text.size());
  if (!is_all_digits(text.substr(0, point))) return std::nullopt;
  if (point < text.size() &&
      (type.kind == Kind::integer || !is_all_digits(text.substr(point + 1)))) {
    return std::nullopt;
  }
  const std::size_t zeros = std::min(text.find_first_not_of('0'), point - 1);
  if (point - zeros > kMostDigits) return std::nullopt;
  return std::string(negative ? "-" : "").append(text.substr(zeros));
}

std::optional<std::string> as_json_literal(const FieldType& type, std::string_view text) {
  if (type.kind != FieldType::Kind::boolean) return as_json_number(type, text);
  const std::string word = lower_case(trimmed(text));
  return word == "true" || word == "false" ? std::optional(word) : std::nullopt;
}

}  // namespace

void write_typed(JsonWriter& json, std::string_view name, const FieldType& type,
                 std::string_view text) {
  if (text.empty()) {
    if (type.required && type.nullable) json.foreign_key(name).null({});
  } else if (const auto literal = as_json_literal(type, text)) {
    json.foreign_key(name).raw({}, *literal);
  } else {
    json.foreign_key(name).text({}, text);
  }
}

bool is_number_of(const FieldType& type, std::string_view text) {
  return as_json_number(type, text).has_value();
}

}  // namespace redtag
