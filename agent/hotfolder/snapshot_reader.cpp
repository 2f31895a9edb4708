#include "agent/hotfolder/snapshot_reader.hpp"

#include <algorithm>

#include "agent/formats/json_scanner.hpp"
#include "agent/station/record_batch.hpp"
#include "platform/error.hpp"

namespace redtag::hotfolder {

SnapshotReader::SnapshotReader(const File& file, std::uint64_t size, Format format,
                               const FormatOptions& options, Trust trust)
    : file_(file),
      size_(size),
      is_table_(format == Format::csv || format == Format::tesseract),
      trust_(trust),
      splitter_(make_splitter(format, options)) {
  file_.seek(size_ - std::min<std::uint64_t>(size_, 2));
  std::string last = file_.read(2);
  // As in UTF-16LE.
  if (last.ends_with('\0')) last.pop_back();
  ends_a_line_ = last.ends_with('\n') || last.ends_with('\r');
  file_.seek(0);
}

SnapshotReader::Progress SnapshotReader::step(const RecordSink& sink) {
  // Half a row still parses, and so does half of Tesseract's page.
  if (is_table_ && (trust_ == Trust::open || (trust_ == Trust::settled && !ends_a_line_))) {
    return Progress::cut_short;
  }
  if (offset_ < size_) {
    const std::uint64_t wanted = splitter_->chunk_bytes();
    const std::string chunk =
        file_.read(static_cast<std::size_t>(std::min(size_ - offset_, wanted)));
    if (chunk.empty()) fail(Fault::system, "{} is shorter than its size", file_.name());
    offset_ += chunk.size();
    splitter_->feed(chunk, sink);
  } else if (splitter_->surveying()) {
    splitter_->finish(sink);
    file_.seek(offset_ = 0);
  } else {
    return finish(sink);
  }
  return Progress::reading;
}

SnapshotReader::Progress SnapshotReader::finish(const RecordSink& sink) {
  if (trust_ == Trust::finished || is_table_) {
    splitter_->finish(sink);
    return Progress::ended;
  }
  RecordBatch tail;
  bool whole = true;
  splitter_->finish([&](const Record& record) {
    JsonScanner scanner;
    scanner.scan(record.payload);
    whole = scanner.complete() || (scanner.broken() && ends_a_line_ && trust_ != Trust::open);
    tail.add(record);
  });
  if (!whole) return Progress::cut_short;
  for (std::string_view rest = tail.bytes(); !rest.empty();) sink(RecordBatch::take(rest));
  return trust_ == Trust::open ? Progress::cut_short : Progress::ended;
}

}  // namespace redtag::hotfolder
