#include "agent/formats/text_lines.hpp"

#include "agent/formats/framing.hpp"
#include "platform/error.hpp"

namespace redtag {

void TextLines::feed(std::string_view chunk, const LineSink& sink) {
  constexpr std::size_t kStep = 65536;
  for (std::size_t start = 0; start < chunk.size(); start += kStep) {
    pending_.append(chunk.substr(start, kStep));
    if (decoder_ || pending_.size() >= kByteOrderMark.size()) cut(false, sink);
  }
}

void TextLines::finish(const LineSink& sink) { cut(true, sink); }

void TextLines::cut(bool at_end, const LineSink& sink) {
  Decoder& decoder = decoder_ ? *decoder_ : decoder_.emplace(pending_, encoding_);
  const Decoder::Marks& marks = decoder.marks();
  const std::string_view bytes = pending_;
  const std::size_t unit = marks.lf.size();
  // A CR is judged only when the character after it is there.
  const std::size_t needed = at_end ? unit : 2 * unit;
  std::size_t start = 0;
  std::size_t at = searched_;
  for (; at + needed <= bytes.size(); at += unit) {
    if (static_cast<unsigned char>(bytes[at]) > '\r') continue;
    const bool is_cr = bytes.substr(at, unit) == marks.cr;
    if (!is_cr && bytes.substr(at, unit) != marks.lf) continue;
    const std::size_t end = at;
    if (is_cr && bytes.substr(at + unit, unit) == marks.lf) at += unit;
    give(bytes.substr(start, end - start), bytes.substr(end, at + unit - end), decoder, sink);
    start = at + unit;
  }
  if (at_end) {
    if (start < bytes.size() || hash_) give(bytes.substr(start), {}, decoder, sink);
    return;
  }
  hash_if_long(bytes.substr(start, at - start), decoder);
  if (hash_) start = at;
  pending_.erase(0, start);
  searched_ = at - start;
}

// Returns the line without its byte-order mark.
std::string_view TextLines::hash_if_long(std::string_view saved, const Decoder& decoder) {
  const std::string_view mark = decoder.marks().byte_order;
  if (!hash_ && saved.starts_with(mark)) saved.remove_prefix(mark.size());
  if (!hash_ && saved.size() > kMaxRecordBytes) hash_.emplace();
  if (hash_) {
    hash_->add(saved);
    hashed_ += saved.size();
  }
  return saved;
}

void TextLines::give(std::string_view saved, std::string_view end, Decoder& decoder,
                     const LineSink& sink) {
  ++number_;
  saved = hash_if_long(saved, decoder);
  if (hash_) {
    sink({.number = number_, .oversize = Oversize{hashed_, {hash_->finish()}}});
    hash_.reset();
    hashed_ = 0;
    return;
  }
  const auto text = decoder.decode(saved);
  if (!text) {
    fail(Fault::refused,
         "line {} is not {} text; save the file as CSV in UTF-8, or name its encoding (such as "
         "WINDOWS-1252) in formats.encoding",
         number_, decoder.encoding());
  }
  sink({.number = number_, .saved = saved, .saved_end = end, .text = *text});
}

}  // namespace redtag
