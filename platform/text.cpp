#include "platform/text.hpp"

#include <fmt/core.h>
#include <mbedtls/base64.h>
#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <charconv>

namespace redtag {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

// `character` is one valid UTF-8 sequence of two bytes or more.
std::uint32_t code_point_of(std::string_view character) {
  std::uint32_t point = static_cast<unsigned char>(character[0]) & (0x7FU >> character.size());
  for (const char byte : character.substr(1)) {
    point = (point << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  return point;
}

// C1 controls, zero-width marks, line separators and changes of direction.
bool misleads_a_reader(std::uint32_t point) {
  return point < 0xA0 || (point >= 0x200B && point <= 0x200F) ||
         (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069) ||
         point == 0x061C || point == 0xFEFF;
}

}  // namespace

bool is_utf8(std::string_view bytes) { return simdjson::validate_utf8(bytes); }

std::string printable(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    const auto lead = static_cast<unsigned char>(bytes.front());
    std::string_view character = bytes.substr(0, 1);
    const auto sequence = bytes.substr(0, static_cast<std::size_t>(std::countl_one(lead)));
    if (lead >= 0x20 && lead < 0x7F) {
      text += bytes.front();
    } else if (sequence.size() < 2 || !is_utf8(sequence)) {
      text += fmt::format("\\x{:02x}", lead);
    } else {
      character = sequence;
      const std::uint32_t point = code_point_of(character);
      text += misleads_a_reader(point) ? fmt::format("\\u{:04x}", point) : std::string(character);
    }
    bytes.remove_prefix(character.size());
  }
  return text;
}

std::string shortened(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return std::string(text);
  while (limit > 0 && continues_character(text[limit])) --limit;
  return std::string(text.substr(0, limit)) + "…";
}

std::string_view trimmed(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view take_line(std::string_view& lines) {
  const std::string_view line = lines.substr(0, lines.find('\n'));
  lines.remove_prefix(std::min(line.size() + 1, lines.size()));
  return line;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", singular);
  if (plural.empty()) return fmt::format("{} {}s", with_commas(count), singular);
  return fmt::format("{} {}", with_commas(count), plural);
}

std::string with_commas(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::optional<std::uint64_t> parse_unsigned(std::string_view digits) {
  std::uint64_t number = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, number);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return number;
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex(bytes.size() * 2, '\0');
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    const auto byte = static_cast<unsigned char>(bytes[index]);
    hex[2 * index] = kDigits[byte >> 4U];
    hex[2 * index + 1] = kDigits[byte & 15U];
  }
  return hex;
}

std::optional<std::string> from_hex(std::string_view hex) {
  if (hex.size() % 2 != 0) return std::nullopt;
  std::string bytes(hex.size() / 2, '\0');
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    const char* pair = &hex[2 * index];
    if (std::from_chars(pair, pair + 2, *as_unsigned(&bytes[index]), 16).ptr != pair + 2) {
      return std::nullopt;
    }
  }
  return bytes;
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  std::size_t size = 0;
  mbedtls_base64_encode(as_unsigned(text.data()), text.size(), &size, as_unsigned(bytes.data()),
                        bytes.size());
  text.resize(size);
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  // mbedTLS drops an incomplete last group without a word.
  if (text.size() % 4 != 0) return std::nullopt;
  std::string bytes(text.size() / 4 * 3, '\0');
  std::size_t size = 0;
  if (mbedtls_base64_decode(as_unsigned(bytes.data()), bytes.size(), &size,
                            as_unsigned(text.data()), text.size()) != 0) {
    return std::nullopt;
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace redtag
