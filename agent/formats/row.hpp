#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "agent/formats/cell_parser.hpp"
#include "agent/formats/splitter.hpp"
#include "platform/text.hpp"

namespace redtag {

// A row below a table's header. It borrows its bytes.
struct SavedRow {
  std::uint64_t line;
  // As saved: the row, and then its line end.
  std::string_view saved;
  std::string_view saved_end;
  const Cells& cells;
};

inline std::size_t count_filled(const Cells& cells) {
  return static_cast<std::size_t>(
      std::ranges::count_if(cells, [](const std::string& cell) { return !trimmed(cell).empty(); }));
}

// Makes records of the rows below one kind of header. With an empty sink it only checks them.
class RowReader {
 public:
  virtual ~RowReader() = default;

  // Whether a row found above the header could be data, so that it must not be skipped as a title.
  virtual bool could_be_data(const Cells& cells) const = 0;
  virtual void add(const SavedRow& row, const RecordSink& sink) = 0;
  virtual void add_oversize(const Record& record, const RecordSink& sink) = 0;
  virtual void finish(const RecordSink& /*sink*/) {}
};

// Escapes and field names can carry a record's fields past the limit that its payload kept to.
inline Record within_limit(const Record& record) {
  if (record.fields.size() + record.reading.size() <= kMaxRecordBytes) return record;
  return {.line = record.line,
          .oversize = Oversize{record.payload.size(), {sha256({record.payload})}}};
}

}  // namespace redtag
