#include "agent/formats/value_cutter.hpp"

#include "platform/error.hpp"

namespace redtag {
namespace {

[[noreturn]] void fail_changed() { fail(Fault::refused, "it changed while it was being read"); }

}  // namespace

void ValueCutter::feed(std::string_view chunk, const RecordSink& sink) {
  while (!chunk.empty()) {
    const std::size_t taken = in_value_ ? take_value(chunk, sink) : skip_to_value(chunk);
    lines_.pass(chunk.substr(0, taken));
    chunk.remove_prefix(taken);
  }
}

void ValueCutter::finish(const RecordSink& /*sink*/) {
  if (in_value_ || in_array_) fail_changed();
}

std::size_t ValueCutter::skip_to_value(std::string_view bytes) {
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    const char byte = bytes[index];
    if (byte == (in_array_ ? ']' : '[') && arrays_ == Arrays::hold_records) {
      in_array_ = !in_array_;
    } else if (!is_blank(byte) && byte != ',' && kByteOrderMark.find(byte) == std::string::npos) {
      in_value_ = true;
      return index;
    }
  }
  return bytes.size();
}

std::size_t ValueCutter::take_value(std::string_view bytes, const RecordSink& sink) {
  if (!value_.started()) value_line_ = lines_.line();
  const std::size_t taken = scanner_.scan(bytes);
  if (scanner_.broken()) fail_changed();
  value_.add(bytes.substr(0, taken));
  if (scanner_.complete()) {
    sink(value_.finish(value_line_));
    value_.clear();
    scanner_.reset();
    in_value_ = false;
  }
  return taken;
}

}  // namespace redtag
