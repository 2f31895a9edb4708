#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "platform/error.hpp"

namespace redtag {

// The names of an enumeration's values, in their order, to look up in both directions.
template <typename Enum, std::size_t Count>
struct Names {
  std::array<std::string_view, Count> names;

  constexpr std::string_view of(Enum value) const {
    const auto index = static_cast<std::size_t>(value);
    if (index >= Count) fail(Fault::malformed, "a stored value is none of those that it may be");
    return names[index];
  }

  constexpr std::optional<Enum> find(std::string_view name) const {
    for (std::size_t index = 0; index < Count; ++index) {
      if (names[index] == name) return static_cast<Enum>(index);
    }
    return std::nullopt;
  }
};

template <typename Enum, typename... Name>
constexpr auto names_for(Name... name) {
  return Names<Enum, sizeof...(Name)>{{name...}};
}

}  // namespace redtag
