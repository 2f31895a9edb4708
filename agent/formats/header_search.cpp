#include "agent/formats/header_search.hpp"

#include <fmt/format.h>

#include "agent/formats/index_rows.hpp"
#include "agent/formats/tesseract_rows.hpp"
#include "platform/error.hpp"

namespace redtag {
namespace {

constexpr std::string_view kSeparators = "\t,;";
constexpr std::size_t kMaxTopLines = 100;
constexpr std::size_t kMaxTopBytes = 65536;

// Nothing if the lines end inside quotes.
std::optional<Cells> cells_of_lines(const std::vector<std::string>& lines, char separator) {
  CellParser parser(separator);
  try {
    for (const std::string& line : lines) {
      if (parser.add_line(line)) return parser.cells();
    }
  } catch (const Error&) {
    // Under the wrong separator, quotes stand in the wrong places.
  }
  return std::nullopt;
}

// Whether a quoted cell, such as a header on two lines, is still open.
bool ends_in_quotes(const std::vector<std::string>& lines) {
  std::ptrdiff_t quotes = 0;
  for (const std::string& line : lines) quotes += std::ranges::count(line, '"');
  return quotes % 2 == 1 && std::ranges::any_of(kSeparators, [&](char separator) {
           return !cells_of_lines(lines, separator);
         });
}

}  // namespace

std::optional<TableBody> HeaderSearch::add(const TextLine& line) {
  if (!line.oversize && line.text.find_first_not_of(" \t,;") == std::string_view::npos) return {};
  if (line.text.find('\0') != std::string_view::npos) {
    fail(Fault::refused,
         "it holds NUL bytes, as UTF-16 with no byte-order mark does; save it as UTF-8, or set "
         "formats.encoding to UTF-16LE");
  }
  bytes_seen_ += line.text.size();
  if (line.oversize || ++lines_seen_ > kMaxTopLines || bytes_seen_ > kMaxTopBytes) {
    fail_without_header();
  }
  if (!in_quotes_) rows_.push_back({line.number, {}});
  rows_.back().lines.emplace_back(line.text);
  in_quotes_ = ends_in_quotes(rows_.back().lines);
  return in_quotes_ ? std::nullopt : body_under(rows_.back());
}

void HeaderSearch::finish() const {
  if (!rows_.empty()) fail_without_header();
}

std::optional<TableBody> HeaderSearch::body_under(const TopRow& row) const {
  for (const char separator : kSeparators) {
    const auto cells = cells_of_lines(row.lines, separator);
    if (!cells) continue;
    auto reader = tesseract_rows_under(*cells, options_);
    // Tesseract quotes nothing, and a word that it reads may start with a quote.
    const bool quotes = !reader || separator != '\t' || row.lines.front().starts_with('"');
    if (!reader) {
      reader = in_context(fmt::format("line {}", row.line),
                          [&] { return index_rows_under(*cells, options_); });
    }
    if (!reader) continue;
    refuse_data_above(*reader, separator);
    return TableBody{std::make_unique<CellParser>(separator, quotes), std::move(reader)};
  }
  return std::nullopt;
}

void HeaderSearch::refuse_data_above(const RowReader& reader, char separator) const {
  for (std::size_t index = 0; index + 1 < rows_.size(); ++index) {
    const auto cells = cells_of_lines(rows_[index].lines, separator);
    if (cells && !reader.could_be_data(*cells)) continue;
    fail(Fault::refused,
         "line {} stands above the header on line {}, but could be data and not a title; move it "
         "below the header or remove it",
         rows_[index].line, rows_.back().line);
  }
}

void HeaderSearch::fail_without_header() const {
  if (in_quotes_) fail(Fault::refused, "line {}: a quote is never closed", rows_.back().line);
  fail(Fault::refused,
       "no header row was found: it must be Tesseract's, or name a required field and another ({}) "
       "between "
       "commas, semicolons or tabs; map other names in formats.columns",
       printable(fmt::format("{}", fmt::join(options_.rules.fields(), ", "))));
}

}  // namespace redtag
