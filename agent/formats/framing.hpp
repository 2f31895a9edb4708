#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "platform/error.hpp"

namespace redtag {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kBlanks = " \t\r\n";

constexpr bool is_blank(char byte) {
  return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

// Without leading blanks and byte-order marks. Files joined by `cat` have a mark on later lines.
constexpr std::string_view after_framing(std::string_view bytes) {
  while (!bytes.empty()) {
    if (is_blank(bytes.front())) {
      bytes.remove_prefix(1);
    } else if (bytes.front() == kByteOrderMark.front() && bytes.starts_with(kByteOrderMark)) {
      bytes.remove_prefix(kByteOrderMark.size());
    } else {
      break;
    }
  }
  return bytes;
}

constexpr std::string_view unframed(std::string_view bytes) {
  bytes = after_framing(bytes);
  while (!bytes.empty() && is_blank(bytes.back())) bytes.remove_suffix(1);
  return bytes;
}

// By its first and last byte only. Whether it parses is for the rules to say.
constexpr bool looks_like_object(std::string_view text) {
  return text.starts_with('{') && text.ends_with('}');
}

// So that a stream that once had a long record does not keep its memory.
inline void clear_and_shrink(std::string& buffer) {
  constexpr std::size_t kWorthKeeping = 4096;
  buffer.clear();
  if (buffer.capacity() > kWorthKeeping) buffer.shrink_to_fit();
}

inline void refuse_utf16(std::string_view opening) {
  if (opening.starts_with("\xFF\xFE") || opening.starts_with("\xFE\xFF")) {
    fail(Fault::refused, "it is UTF-16, by its byte-order mark; save it as UTF-8");
  }
}

// Follows the line number through text whose lines end in LF, CRLF or CR.
class LineCounter {
 public:
  explicit LineCounter(std::uint64_t first = 1) : line_(first) {}

  void pass(std::string_view bytes) {
    for (const char byte : bytes) {
      if (byte == '\r' || (byte == '\n' && !after_cr_)) ++line_;
      after_cr_ = byte == '\r';
    }
  }

  std::uint64_t line() const { return line_; }

 private:
  std::uint64_t line_;
  bool after_cr_ = false;
};

}  // namespace redtag
