#pragma once

#include <optional>
#include <string_view>

namespace redtag {

// The text of "mro-basic" or "part145". They are built in, so they are found wherever the program
// is.
std::optional<std::string_view> shipped_rules(std::string_view name);

}  // namespace redtag
