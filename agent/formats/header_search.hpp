#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "agent/formats/format_options.hpp"
#include "agent/formats/row.hpp"
#include "agent/formats/text_lines.hpp"

namespace redtag {

// How to read the rows below a header.
struct TableBody {
  std::unique_ptr<CellParser> parser;
  std::unique_ptr<RowReader> reader;
};

// Reads the top of a table until a row names its columns. That row shows the separator, and whether
// the table is an index file or Tesseract's output. Rows above it are titles, and are skipped.
class HeaderSearch {
 public:
  explicit HeaderSearch(const FormatOptions& options) : options_(options) {}

  // Throws Fault::refused when the header is too long in coming, or has data above it.
  std::optional<TableBody> add(const TextLine& line);
  // Throws Fault::refused if there were rows, but no header.
  void finish() const;

 private:
  struct TopRow {
    std::uint64_t line;
    std::vector<std::string> lines;
  };

  std::optional<TableBody> body_under(const TopRow& row) const;
  void refuse_data_above(const RowReader& reader, char separator) const;
  [[noreturn]] void fail_without_header() const;

  const FormatOptions& options_;
  // The last is the one being tried as the header.
  std::vector<TopRow> rows_;
  bool in_quotes_ = false;
  std::size_t lines_seen_ = 0;
  std::size_t bytes_seen_ = 0;
};

}  // namespace redtag
