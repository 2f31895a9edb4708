#pragma once

#include <string>
#include <string_view>

namespace redtag::rules {

// "bac-27 dfr-12" is "BAC27DFR12". Between two digits, hyphens and spaces become one hyphen.
// Stored site lists are sorted by this, so it cannot change without their format version.
inline void append_normal_part_number(std::string& out, std::string_view part_number) {
  // The normal form is never the longer.
  auto end = out.insert(out.end(), part_number.size(), '-');
  bool after_digit = false;
  bool separated = false;
  for (const char c : part_number) {
    if (c == '-' || c == ' ') {
      separated = true;
      continue;
    }
    const bool digit = c >= '0' && c <= '9';
    if (separated && after_digit && digit) ++end;
    *end++ = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    after_digit = digit;
    separated = false;
  }
  out.erase(end, out.end());
}

}  // namespace redtag::rules
