#pragma once

#include <string_view>

#include "agent/rules/findings.hpp"
#include "agent/rules/tokens.hpp"

namespace redtag::rules {

// Whether `at` is this dotted location, in which `*` is every item of an array.
inline bool is_at(const Location& at, std::string_view location) {
  if (at.parent == nullptr) return false;
  const std::size_t dot = location.rfind('.');
  const std::string_view last = dot == std::string_view::npos ? location : location.substr(dot + 1);
  if (last != (at.index == Location::kNoIndex ? at.key : "*")) return false;
  if (dot == std::string_view::npos) return at.parent->parent == nullptr;
  return is_at(*at.parent, location.substr(0, dot));
}

template <typename Visit>
void walk_values(Value value, const Location& at, Tokens& tokens, Visit& visit) {
  visit(at, value, tokens.next());
  if (value.is_object()) {
    for (const auto [key, member] : members_of(value)) {
      tokens.next();
      walk_values(member, at.member(key), tokens, visit);
    }
    tokens.next();
  } else if (value.is_array()) {
    std::size_t index = 0;
    for (const Value item : items_of(value)) walk_values(item, at.item(index++), tokens, visit);
    tokens.next();
  }
}

// Calls visit(location, value, token) for every value of `root`, which was parsed from `json`.
// The token is the value's own bytes in `json`, or its opening bracket. With it one value can be
// replaced while every other byte stays: printing a parsed record would change its numbers.
template <typename Visit>
void for_each_value(Value root, std::string_view json, Visit visit) {
  Tokens tokens(json);
  walk_values(root, {}, tokens, visit);
}

}  // namespace redtag::rules
