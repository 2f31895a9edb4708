#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "agent/rules/part_number.hpp"

// A list file is this header and then one line for each value, in rising byte order.
namespace redtag::rules {

constexpr std::string_view kListHeader = "redtag-list 1\n";

// The value's normal form and, if it is spelled otherwise, a tab and its spelling. So one file
// answers both exact and part-number searches.
inline std::string list_line(std::string_view value) {
  std::string line;
  append_normal_part_number(line, value);
  if (line != value) line.append("\t").append(value);
  return line;
}

// No listed value has one, since tabs and line ends are the file's own.
inline bool has_control_character(std::string_view value) {
  return std::ranges::any_of(value, [](unsigned char c) { return c < 0x20; });
}

}  // namespace redtag::rules
