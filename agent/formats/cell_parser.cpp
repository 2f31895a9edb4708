#include "agent/formats/cell_parser.hpp"

#include "platform/error.hpp"
#include "platform/text.hpp"

namespace redtag {
namespace {

// As many as a spreadsheet has.
constexpr std::size_t kMaxCells = 16384;
// No UTF-8 holds this byte.
constexpr unsigned char kNoQuote = 0xFF;

}  // namespace

CellParser::CellParser(char separator, bool quotes) {
  csv_init(&parser_, CSV_REPALL_NL);
  csv_set_delim(&parser_, static_cast<unsigned char>(separator));
  csv_set_blk_size(&parser_, 16384);
  if (!quotes) csv_set_quote(&parser_, kNoQuote);
}

CellParser::~CellParser() { csv_free(&parser_); }

bool CellParser::add_line(std::string_view text) {
  if (ended_) cells_.clear();
  ended_ = false;
  if (!parse(text) || !parse("\n")) fail(Fault::system, "out of memory");
  if (cells_.size() > kMaxCells) {
    fail(Fault::refused, "the row has more than {} cells", with_commas(kMaxCells));
  }
  if (!ended_ || !lines_.empty()) lines_.append(text) += '\n';
  if (ended_ && !lines_.empty()) check_quotes();
  return ended_;
}

bool CellParser::parse(std::string_view text) {
  const auto on_cell = [](void* bytes, std::size_t size, void* self) {
    Cells& cells = static_cast<CellParser*>(self)->cells_;
    if (cells.size() > kMaxCells) return;
    cells.emplace_back(std::string_view(static_cast<const char*>(bytes), size));
  };
  const auto on_row = [](int /*line_end*/, void* self) {
    static_cast<CellParser*>(self)->ended_ = true;
  };
  return csv_parse(&parser_, text.data(), text.size(), on_cell, on_row, this) == text.size();
}

// Within one line a stray quote is harmless, as in 3/4" BOLT. Across lines it would merge rows.
void CellParser::check_quotes() {
  csv_set_opts(&parser_, CSV_STRICT);
  if (csv_parse(&parser_, lines_.data(), lines_.size(), nullptr, nullptr, nullptr) <
      lines_.size()) {
    fail(Fault::refused,
         "a stray quote runs the row into the next; a quote inside a quoted cell is written twice");
  }
  csv_set_opts(&parser_, CSV_REPALL_NL);
  lines_.clear();
}

}  // namespace redtag
