#include "agent/formats/table.hpp"

#include <utility>

#include "agent/formats/header_search.hpp"
#include "agent/formats/text_lines.hpp"
#include "platform/error.hpp"

namespace redtag {
namespace {

// One reading of a table from its start. With an empty sink it only checks.
class TablePass {
 public:
  explicit TablePass(const FormatOptions& options) : lines_(options.encoding), search_(options) {}

  void feed(std::string_view chunk, const RecordSink& sink) {
    lines_.feed(chunk, [&](const TextLine& line) { add(line, sink); });
  }

  void finish(const RecordSink& sink) {
    lines_.finish([&](const TextLine& line) { add(line, sink); });
    if (!body_) return search_.finish();
    if (!open_row_.empty()) fail(Fault::refused, "line {}: a quote is never closed", row_line_);
    body_->reader->finish(sink);
  }

 private:
  void add(const TextLine& line, const RecordSink& sink) {
    if (!body_) {
      body_ = search_.add(line);
      return;
    }
    if (open_row_.empty()) row_line_ = line.number;
    // Every complaint comes in the survey. After it, an error is the sink's own.
    if (sink) return add_below_header(*body_, line, sink);
    in_context(fmt::format("line {}", row_line_), [&] { add_below_header(*body_, line, sink); });
  }

  void add_below_header(const TableBody& body, const TextLine& line, const RecordSink& sink) {
    if (!open_row_.empty() &&
        (line.oversize || open_row_.size() + line.saved.size() > kMaxRecordBytes)) {
      fail(Fault::refused, "a quote is not closed within 1 MiB");
    }
    if (line.oversize) {
      return body.reader->add_oversize({.line = line.number, .oversize = line.oversize}, sink);
    }
    if (!body.parser->add_line(line.text)) {
      open_row_.append(line.saved).append(line.saved_end);
      return;
    }
    const std::string_view saved = open_row_.empty() ? line.saved : open_row_.append(line.saved);
    if (count_filled(body.parser->cells()) > 0) {
      body.reader->add({row_line_, saved, line.saved_end, body.parser->cells()}, sink);
    }
    open_row_.clear();
  }

  TextLines lines_;
  HeaderSearch search_;
  std::optional<TableBody> body_;
  std::uint64_t row_line_ = 0;
  // The earlier lines, as saved, of a row that has a line end inside quotes.
  std::string open_row_;
};

class TableSplitter final : public Splitter {
 public:
  explicit TableSplitter(FormatOptions options) : options_(std::move(options)) {}

  bool surveying() const override { return surveying_; }
  // A cell of one byte becomes a field that repeats its column's name.
  std::size_t chunk_bytes() const override { return surveying_ ? kLargestChunk : 2048; }

  void feed(std::string_view chunk, const RecordSink& sink) override {
    pass_->feed(chunk, surveying_ ? no_sink_ : sink);
  }

  void finish(const RecordSink& sink) override {
    pass_->finish(surveying_ ? no_sink_ : sink);
    pass_ = std::make_unique<TablePass>(options_);
    surveying_ = false;
  }

 private:
  FormatOptions options_;
  std::unique_ptr<TablePass> pass_ = std::make_unique<TablePass>(options_);
  RecordSink no_sink_;
  bool surveying_ = true;
};

}  // namespace

std::unique_ptr<Splitter> make_table_splitter(const FormatOptions& options) {
  return std::make_unique<TableSplitter>(options);
}

}  // namespace redtag
