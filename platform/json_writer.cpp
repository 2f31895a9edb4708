#include "platform/json_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include "platform/text.hpp"

namespace redtag {
namespace {

// Escaping is a large part of a record's cost, so text is examined eight bytes at a time.
using Word = std::uint64_t;
constexpr Word kEachByte = 0x0101010101010101;
constexpr Word kHighBits = 0x80 * kEachByte;
static_assert(std::endian::native == std::endian::little);

// The high bit of each byte that is below `limit`.
Word below(Word word, unsigned char limit) {
  return ~(((word | kHighBits) - limit * kEachByte) | word) & kHighBits;
}

// Writes quotes and backslashes escaped, and notes what else the text needs. It scribbles up to two
// words past the end.
struct Escaper {
  char* end = nullptr;
  Word controls = 0;
  Word any = 0;

  void add(Word word) {
    controls |= below(word, 0x20);
    any |= word;
    std::memcpy(end, &word, sizeof word);
    for (Word marks = below(word ^ ('"' * kEachByte), 1) | below(word ^ ('\\' * kEachByte), 1);
         marks != 0; marks &= marks - 1) {
      const int at = std::countr_zero(marks) / 8;
      const Word rest = word >> (8 * at);
      end++[at] = '\\';
      std::memcpy(end + at, &rest, sizeof rest);
    }
    end += sizeof word;
  }

  void add(std::string_view text) {
    Word word = 0;
    for (; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
      std::memcpy(&word, text.data(), sizeof word);
      add(word);
    }
    // The last word is filled up with letters, which need nothing.
    word = 'a' * kEachByte;
    for (std::size_t left = text.size(); left > 0; --left) {
      word = (word << 8U) | static_cast<unsigned char>(text[left - 1]);
    }
    add(word);
    end -= sizeof word - text.size();
  }
};

// Every record passes through here, so the string grows once for a member and not for each piece.
// `write_value` gets room for `most` bytes, and returns the end of what it wrote.
[[gnu::flatten]] void append_member(std::string& out, bool comma, std::string_view key,
                                    std::size_t most, auto write_value) {
  const std::size_t start = out.size();
  out.append(key.size() + std::string_view(R"(,"":)").size() + most, ',');
  char* end = out.data() + start + (comma ? 1 : 0);
  if (!key.empty()) {
    *end++ = '"';
    end = std::ranges::copy(key, end).out;
    *end++ = '"';
    *end++ = ':';
  }
  out.erase(static_cast<std::size_t>(write_value(end) - out.data()));
}

// Most text needs only its quotes escaped. For any other this adds nothing, and returns false.
[[gnu::flatten]] bool append_plain(std::string& out, bool& comma, std::string_view key,
                                   std::string_view text) {
  const std::size_t start = out.size();
  Escaper escaper;
  append_member(out, comma, key, 2 * (text.size() + sizeof(Word) + 1), [&](char* end) {
    *end = '"';
    escaper.end = end + 1;
    escaper.add(text);
    *escaper.end = '"';
    return escaper.end + 1;
  });
  const bool plain = escaper.controls == 0 && ((escaper.any & kHighBits) == 0 || is_utf8(text));
  plain ? void(comma = true) : out.resize(start);
  return plain;
}

// Such a character takes six bytes as an escape; base64 keeps the growth of any payload below two.
bool has_rare_control(std::string_view text) {
  return std::ranges::any_of(
      text, [](unsigned char c) { return c < 0x20 && c != '\n' && c != '\r' && c != '\t'; });
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  for (const char c : text) {
    switch (c) {
      case '"': out += "\\\""; break;
      case '\\': out += "\\\\"; break;
      case '\n': out += "\\n"; break;
      case '\r': out += "\\r"; break;
      case '\t': out += "\\t"; break;
      default: static_cast<unsigned char>(c) < 0x20 ? out += "\\u00" + to_hex({&c, 1}) : out += c;
    }
  }
  out += '"';
}

void JsonWriter::begin(std::string_view key) {
  const bool comma = std::exchange(needs_comma_, true);
  if (!key.empty()) return append_member(out_, comma, key, 0, [](char* end) { return end; });
  if (comma) out_ += ',';
}

JsonWriter& JsonWriter::open(std::string_view key, char bracket) {
  begin(key);
  out_ += bracket;
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  out_ += bracket;
  needs_comma_ = true;
  return *this;
}

void JsonWriter::end_line() {
  end_object();
  out_ += '\n';
  needs_comma_ = false;
}

JsonWriter& JsonWriter::text(std::string_view key, std::string_view value) {
  if (append_plain(out_, needs_comma_, key, value)) return *this;
  if (!is_utf8(value)) return text(key, printable(value));
  begin(key);
  append_json_string(out_, value);
  return *this;
}

JsonWriter& JsonWriter::text_if_any(std::string_view key, std::string_view value) {
  return value.empty() ? *this : text(key, value);
}

JsonWriter& JsonWriter::bytes(std::string_view key, std::string_view value) {
  if (append_plain(out_, needs_comma_, key, value)) return *this;
  if (is_utf8(value) && !has_rare_control(value)) return text(key, value);
  return text(fmt::format("{}_base64", key), to_base64(value));
}

JsonWriter& JsonWriter::number(std::string_view key, std::uint64_t value) {
  constexpr std::size_t kMostDigits = 20;
  append_member(out_, std::exchange(needs_comma_, true), key, kMostDigits,
                [value](char* end) { return std::to_chars(end, end + kMostDigits, value).ptr; });
  return *this;
}

JsonWriter& JsonWriter::real(std::string_view key, double value) {
  return std::isfinite(value) ? raw(key, fmt::format("{}", value)) : null(key);
}

JsonWriter& JsonWriter::flag(std::string_view key, bool value) {
  return raw(key, value ? "true" : "false");
}

JsonWriter& JsonWriter::raw(std::string_view key, std::string_view json) {
  begin(key);
  const auto start = static_cast<std::ptrdiff_t>(out_.size());
  out_ += json;
  std::replace_if(
      out_.begin() + start, out_.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return *this;
}

JsonWriter& JsonWriter::members(std::string_view json) {
  if (json.empty()) return *this;
  begin({});
  out_ += json;
  return *this;
}

JsonWriter& JsonWriter::foreign_key(std::string_view key) {
  text({}, key);
  out_ += ':';
  needs_comma_ = false;
  return *this;
}

}  // namespace redtag
