#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "agent/formats/payload_buffer.hpp"

namespace redtag {

struct SourceLine {
  // The line without its framing, as the record it would be on its own.
  Record record;
  // With its framing and its line end. Empty if that is too long to hold.
  std::string_view raw;

  bool blank() const { return record.payload.empty() && !record.oversize; }
};

// Cuts UTF-8 into lines, copying only those that cross the edge of a chunk. A lone CR ends a line
// only in a file that shows itself to be CR-only; elsewhere it is a byte of its line.
class LineReader {
 public:
  using LineSink = std::function<void(const SourceLine&)>;

  // Throws Fault::refused for UTF-16.
  void feed(std::string_view chunk, const LineSink& sink);
  // Whether lines that end in CR are waiting to see if an LF comes.
  bool undecided() const;
  std::size_t bytes_kept() const;
  void decide(const LineSink& sink);
  void finish(const LineSink& sink);

 private:
  enum class Ends { unknown, lf, cr };

  std::string_view probe(std::string_view chunk, const LineSink& sink);
  void settle(Ends ends, const LineSink& sink);
  void cut(std::string_view chunk, const LineSink& sink);
  std::string_view cut_at_cr(std::string_view chunk, const LineSink& sink);
  void keep(std::string_view piece);
  void end_line(std::string_view last_piece, const LineSink& sink);

  Ends ends_ = Ends::unknown;
  // The start of the input, until it shows how its lines end.
  std::string opening_;
  bool after_cr_ = false;
  // The unfinished line is in one or the other.
  std::string partial_;
  std::optional<PayloadBuffer> long_line_;
  SourceLine line_;
};

}  // namespace redtag
