#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace redtag {

// Turns text in one encoding into UTF-8, through iconv.
class Decoder {
 public:
  // The bytes that frame a line in this encoding.
  struct Marks {
    std::string_view byte_order;
    std::string_view cr;
    std::string_view lf;
  };

  // The encoding is the one that the byte-order mark in `opening` names, or else `fallback`.
  Decoder(std::string_view opening, const std::string& fallback);
  static bool can_read(const std::string& encoding);

  // Nothing if the bytes are not text in this encoding. Valid until the next call.
  std::optional<std::string_view> decode(std::string_view bytes);

  const std::string& encoding() const { return encoding_; }
  const Marks& marks() const { return marks_; }

 private:
  struct Close {
    void operator()(void* converter) const;
  };

  std::string encoding_;
  Marks marks_;
  // None for UTF-8.
  std::unique_ptr<void, Close> converter_;
  std::string text_;
};

}  // namespace redtag
