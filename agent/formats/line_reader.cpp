#include "agent/formats/line_reader.hpp"

#include <algorithm>
#include <utility>

#include "agent/formats/framing.hpp"

namespace redtag {

void LineReader::feed(std::string_view chunk, const LineSink& sink) {
  if (ends_ == Ends::unknown) chunk = probe(chunk, sink);
  cut(chunk, sink);
}

bool LineReader::undecided() const { return opening_.find("}\r") != std::string::npos; }

std::size_t LineReader::bytes_kept() const {
  return opening_.size() + partial_.size() + (long_line_ ? kMaxRecordBytes : 0);
}

void LineReader::decide(const LineSink& sink) {
  if (undecided()) settle(Ends::cr, sink);
}

void LineReader::finish(const LineSink& sink) {
  if (ends_ == Ends::unknown) {
    const bool cr_only =
        undecided() || opening_.ends_with('\r') || opening_.find("{\r") != std::string::npos;
    settle(cr_only ? Ends::cr : Ends::lf, sink);
  }
  if (!partial_.empty() || long_line_) end_line({}, sink);
}

// Returns the part of the chunk that it did not take.
std::string_view LineReader::probe(std::string_view chunk, const LineSink& sink) {
  constexpr std::string_view kBetweenRecords = "}\r{";
  const std::size_t known = opening_.size() - std::min(opening_.size(), kBetweenRecords.size());
  const std::size_t taken =
      std::min({chunk.find('\n'), chunk.size(), kMaxRecordBytes - opening_.size()});
  opening_.append(chunk.substr(0, taken));
  refuse_utf16(opening_);
  if (opening_.size() == kMaxRecordBytes ||
      opening_.find(kBetweenRecords, known) != std::string::npos) {
    settle(Ends::cr, sink);
  } else if (taken < chunk.size()) {
    settle(Ends::lf, sink);
  }
  return chunk.substr(taken);
}

void LineReader::settle(Ends ends, const LineSink& sink) {
  ends_ = ends;
  cut(std::exchange(opening_, {}), sink);
}

void LineReader::cut(std::string_view chunk, const LineSink& sink) {
  if (ends_ == Ends::cr) chunk = cut_at_cr(chunk, sink);
  for (std::size_t end = 0; (end = chunk.find('\n')) != std::string_view::npos;) {
    end_line(chunk.substr(0, end + 1), sink);
    chunk.remove_prefix(end + 1);
  }
  keep(chunk);
}

// The first LF shows that the file is not CR-only after all; what follows is returned.
std::string_view LineReader::cut_at_cr(std::string_view chunk, const LineSink& sink) {
  while (!chunk.empty()) {
    if (chunk.front() == '\n') {
      ends_ = Ends::lf;
      if (!after_cr_) return chunk;
      // It belongs to the line just given out, which may be in the middle of a record.
      sink({{.line = line_.record.line}, chunk.substr(0, 1)});
      return chunk.substr(1);
    }
    const std::size_t end = std::min(chunk.find_first_of("\r\n"), chunk.size());
    after_cr_ = chunk.substr(end).starts_with('\r');
    const std::string_view piece = chunk.substr(0, after_cr_ ? end + 1 : end);
    after_cr_ ? end_line(piece, sink) : keep(piece);
    chunk.remove_prefix(piece.size());
  }
  return chunk;
}

void LineReader::keep(std::string_view piece) {
  if (!long_line_ && partial_.size() + piece.size() > kMaxRecordBytes) {
    long_line_.emplace().add(std::exchange(partial_, {}));
  }
  if (long_line_) {
    long_line_->add(piece);
  } else {
    partial_.append(piece);
  }
}

void LineReader::end_line(std::string_view last_piece, const LineSink& sink) {
  line_.raw = last_piece;
  if (!partial_.empty() || long_line_ || last_piece.size() > kMaxRecordBytes) {
    keep(last_piece);
    line_.raw = partial_;
  }
  const std::uint64_t number = ++line_.record.line;
  if (long_line_) {
    sink({long_line_->finish(number), {}});
    long_line_.reset();
  } else {
    line_.record.payload = unframed(line_.raw);
    sink(line_);
    clear_and_shrink(partial_);
  }
}

}  // namespace redtag
