#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "agent/formats/format_options.hpp"
#include "agent/rules/record.hpp"

namespace redtag {

enum class Format { json_lines, json, csv, tesseract };

// By the file's extension, in any letter case. What is not known is JSON Lines.
Format format_of_file(std::string_view name);
// Throws Fault::usage, listing the names, for one that is not a format.
Format format_named(std::string_view name);
std::string_view name_of(Format format);

// The record's bytes are valid only during the call.
using RecordSink = std::function<void(const Record&)>;

// Cuts a stream of bytes into records, in bounded memory. How the stream is cut into chunks makes
// no difference. Input that cannot be cut at all throws Fault::refused, naming the cause.
class Splitter {
 public:
  static constexpr std::size_t kLargestChunk = std::size_t{64} * 1024;

  virtual ~Splitter() = default;

  // Some formats must see the whole input before they know what its records are. While this is
  // true, no records come out, and after `finish` the caller feeds the input again from its start.
  virtual bool surveying() const { return false; }

  // How much to feed at a time, so that the records of one chunk stay small enough to hold.
  virtual std::size_t chunk_bytes() const { return kLargestChunk; }
  virtual void feed(std::string_view chunk, const RecordSink& sink) = 0;
  // Whether complete lines are being kept back because the next ones may belong to them. The
  // sound first half of a pretty-printed record is not in doubt: it waits, as half a line does.
  virtual bool undecided() const { return false; }
  // The source has gone quiet: stop waiting, and give out the complete lines kept back.
  virtual void decide(const RecordSink& /*sink*/) {}
  virtual void finish(const RecordSink& sink) = 0;
};

// `csv` and `tesseract` each read the other too, because `.tsv` is the extension of both.
std::unique_ptr<Splitter> make_splitter(Format format, const FormatOptions& options);
// With the default rule set and template.
std::unique_ptr<Splitter> make_splitter(Format format);

}  // namespace redtag
