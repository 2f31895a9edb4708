#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace redtag {

bool is_utf8(std::string_view bytes);

// Text that is safe to show: control characters, direction overrides and bytes that are not UTF-8
// become visible escapes such as \x1b and \u202e.
std::string printable(std::string_view bytes);

// At most `limit` bytes of `text`, cut between characters and marked with "…" when cut.
std::string shortened(std::string_view text, std::size_t limit);

// Without the spaces, tabs and line ends around it.
std::string_view trimmed(std::string_view text);

// Takes the first line, without its line end, off `lines`.
std::string_view take_line(std::string_view& lines);

// Changes the ASCII letters only.
std::string lower_case(std::string_view text);

// "1 record", "1,200 records". Give `plural` where it is not `singular` + "s".
std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural = {});

// "1,200".
std::string with_commas(std::uint64_t number);

std::optional<std::uint64_t> parse_unsigned(std::string_view digits);

std::string to_hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view hex);

std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

// C libraries take bytes as unsigned char; we hold them in strings.
inline const unsigned char* as_unsigned(const char* bytes) {
  return reinterpret_cast<const unsigned char*>(bytes);
}
inline unsigned char* as_unsigned(char* bytes) { return reinterpret_cast<unsigned char*>(bytes); }

}  // namespace redtag
