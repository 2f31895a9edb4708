#include "platform/json_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "platform/text.hpp"

namespace redtag {
namespace {

// Escaping is a large part of a record's cost, so text is examined eight bytes at a time.
using Word = std::uint64_t;
constexpr Word kEachByte = 0x0101010101010101;
constexpr Word kHighBits = 0x80 * kEachByte;
static_assert(std::endian::native == std::endian::little);

// Past the end of the text it has letters, which need nothing.
Word word_at(std::string_view text, std::size_t at) {
  Word word = 'a' * kEachByte;
  if (at + sizeof word <= text.size()) {
    std::memcpy(&word, text.data() + at, sizeof word);
  } else {
    for (std::size_t end = text.size(); end > at; --end) {
      word = (word << 8U) | static_cast<unsigned char>(text[end - 1]);
    }
  }
  return word;
}

// Sets the high bit of the first byte that is below `limit`, and of none before it.
Word below(Word word, unsigned char limit) {
  return (word - limit * kEachByte) & ~word & kHighBits;
}

// What a string needs beyond escaped quotes. Most need nothing.
struct Needs {
  bool control_escapes = false;
  bool utf8_check = false;
};

[[gnu::flatten]] Needs needs_of(std::string_view text) {
  Word controls = 0;
  Word any = 0;
  for (std::size_t at = 0; at < text.size(); at += sizeof(Word)) {
    const Word word = word_at(text, at);
    controls |= below(word, 0x20);
    any |= word;
  }
  return {.control_escapes = controls != 0, .utf8_check = (any & kHighBits) != 0};
}

[[gnu::flatten]] void append_escaping_quotes(std::string& out, std::string_view text) {
  const std::size_t start = out.size();
  out.resize(start + 2 * text.size() + sizeof(Word));
  char* end = out.data() + start;
  for (std::size_t at = 0; at < text.size();) {
    const Word word = word_at(text, at);
    const Word escaped = below(word ^ ('"' * kEachByte), 1) | below(word ^ ('\\' * kEachByte), 1);
    const auto plain =
        std::min(static_cast<std::size_t>(std::countr_zero(escaped)) / 8, text.size() - at);
    std::memcpy(end, &word, sizeof word);
    end += plain;
    at += plain;
    if (escaped == 0) continue;
    *end++ = '\\';
    *end++ = text[at++];
  }
  out.resize(static_cast<std::size_t>(end - out.data()));
}

void append_control(std::string& out, char control) {
  switch (control) {
    case '\n': out += "\\n"; break;
    case '\r': out += "\\r"; break;
    case '\t': out += "\\t"; break;
    default: out += "\\u00" + to_hex({&control, 1});
  }
}

void append_quoted(std::string& out, std::string_view text, Needs needs) {
  out += '"';
  while (needs.control_escapes) {
    const auto* control = std::ranges::find_if(text, [](unsigned char c) { return c < 0x20; });
    if (control == text.end()) break;
    append_escaping_quotes(out, {text.begin(), control});
    append_control(out, *control);
    text = {control + 1, text.end()};
  }
  append_escaping_quotes(out, text);
  out += '"';
}

// Such a character takes six bytes as an escape; base64 keeps the growth of any payload below two.
bool has_rare_control(std::string_view text) {
  return std::ranges::any_of(
      text, [](unsigned char c) { return c < 0x20 && c != '\n' && c != '\r' && c != '\t'; });
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  append_quoted(out, text, needs_of(text));
}

[[gnu::flatten]] void JsonWriter::begin(std::string_view key) {
  if (needs_comma_) out_ += ',';
  needs_comma_ = true;
  if (key.empty()) return;
  out_ += '"';
  out_ += key;
  out_ += '"';
  out_ += ':';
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
  const Needs needs = needs_of(value);
  if (needs.utf8_check && !is_utf8(value)) return text(key, printable(value));
  begin(key);
  append_quoted(out_, value, needs);
  return *this;
}

JsonWriter& JsonWriter::text_if_any(std::string_view key, std::string_view value) {
  return value.empty() ? *this : text(key, value);
}

JsonWriter& JsonWriter::bytes(std::string_view key, std::string_view value) {
  const Needs needs = needs_of(value);
  if ((needs.utf8_check && !is_utf8(value)) || (needs.control_escapes && has_rare_control(value))) {
    return text(fmt::format("{}_base64", key), to_base64(value));
  }
  begin(key);
  append_quoted(out_, value, needs);
  return *this;
}

JsonWriter& JsonWriter::number(std::string_view key, std::uint64_t value) {
  std::array<char, 20> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), value).ptr;
  begin(key);
  out_.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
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
