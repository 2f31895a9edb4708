#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agent/rules/value.hpp"

namespace redtag::rules {

// What may be done to the text at one location, in this order.
struct Coercion {
  std::string location;
  bool trim = false;
  bool upper = false;
  bool number = false;
};

struct Coerced {
  // Empty when nothing changed.
  std::string json;
  // Those of the coercions that changed something, each once.
  std::vector<std::string> locations;
};

// `root` was parsed from `json`. Every byte outside the coerced values is kept.
Coerced coerce(const std::vector<Coercion>& coercions, Value root, std::string_view json);

// The JSON number for plain decimal text such as "05" or "-1.50".
std::optional<std::string> number_token(std::string_view text);

// Changes the ASCII letters only.
std::string upper_case(std::string_view text);

}  // namespace redtag::rules
