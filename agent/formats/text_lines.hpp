#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "agent/formats/decoder.hpp"
#include "agent/rules/record.hpp"

namespace redtag {

// One line of a table, both as it was saved and as UTF-8. Neither has a byte-order mark.
struct TextLine {
  std::uint64_t number = 0;
  // As saved: the line, and then its line end.
  std::string_view saved{};
  std::string_view saved_end{};
  std::string_view text{};
  // Set in place of all three when the line is too long to hold.
  std::optional<Oversize> oversize{};
};

// Cuts text in any encoding into lines at LF, CRLF or CR. Throws Fault::refused, naming the line,
// for bytes that are not text in that encoding.
class TextLines {
 public:
  using LineSink = std::function<void(const TextLine&)>;

  explicit TextLines(std::string encoding) : encoding_(std::move(encoding)) {}

  void feed(std::string_view chunk, const LineSink& sink);
  void finish(const LineSink& sink);

 private:
  void cut(bool at_end, const LineSink& sink);
  std::string_view hash_if_long(std::string_view saved, const Decoder& decoder);
  void give(std::string_view saved, std::string_view end, Decoder& decoder, const LineSink& sink);

  std::string encoding_;
  std::optional<Decoder> decoder_;
  // Starts at a line's start, or where the hash of a long line has got to.
  std::string pending_;
  // So much of it has no line end.
  std::size_t searched_ = 0;
  std::uint64_t number_ = 0;
  std::optional<Sha256> hash_;
  std::uint64_t hashed_ = 0;
};

}  // namespace redtag
