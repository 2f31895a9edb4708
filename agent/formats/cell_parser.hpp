#pragma once

#include <csv.h>

#include <string>
#include <string_view>
#include <vector>

namespace redtag {

using Cells = std::vector<std::string>;

// Cuts the lines of one row into cells, through libcsv. Spaces around a cell are not part of it,
// unless they are inside its quotes.
class CellParser {
 public:
  // With `quotes` off, a quote is a character like any other.
  explicit CellParser(char separator, bool quotes = true);
  CellParser(const CellParser&) = delete;
  CellParser& operator=(const CellParser&) = delete;
  ~CellParser();

  // Takes a line without its line end. Returns false if it ends inside quotes, so that the row
  // goes on. Throws Fault::refused for too many cells, and where a stray quote has joined lines.
  bool add_line(std::string_view text);
  // Of the row just ended.
  const Cells& cells() const { return cells_; }

 private:
  bool parse(std::string_view text);
  void check_quotes();

  csv_parser parser_{};
  Cells cells_;
  bool ended_ = true;
  // The row so far, if it has more than one line.
  std::string lines_;
};

}  // namespace redtag
