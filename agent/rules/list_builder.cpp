// Turns a column of a spreadsheet, or a plain list, into a list file.

#include <csv.h>

#include <cstdint>
#include <vector>

#include "agent/rules/list_format.hpp"
#include "agent/rules/site_list.hpp"
#include "platform/error.hpp"

namespace redtag {
namespace {

constexpr std::string_view kListSeparators = ",;\t";
constexpr std::size_t kRowsAboveHeading = 20;

using ListRow = std::vector<std::string>;

std::size_t filled_cells(const ListRow& row) {
  return row.size() - static_cast<std::size_t>(std::ranges::count(row, ""));
}

// Gives the rows one at a time. Blank lines are not rows.
class ListRows {
 public:
  ListRows(std::string_view text, char separator) : rest_(text) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    // By default it would skip a tab as blank space, even where it is the separator.
    csv_set_space_func(&parser_, [](unsigned char c) { return static_cast<int>(c == ' '); });
  }
  ListRows(const ListRows&) = delete;
  ListRows& operator=(const ListRows&) = delete;
  ~ListRows() { csv_free(&parser_); }

  // Null at the end.
  const ListRow* next() {
    row_.clear();
    complete_ = false;
    while (!complete_ && !rest_.empty()) {
      const auto* end = std::ranges::find_if(rest_, [](char c) { return c == '\r' || c == '\n'; });
      const std::string_view line =
          rest_.substr(0, static_cast<std::size_t>(end - rest_.begin()) + 1);
      if (csv_parse(&parser_, line.data(), line.size(), on_cell, on_row, this) != line.size()) {
        throw std::bad_alloc();
      }
      rest_.remove_prefix(line.size());
    }
    ++number_;
    // A quote left open would swallow the rows below it.
    csv_set_opts(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    quote_left_open_ |= !complete_ && csv_fini(&parser_, on_cell, on_row, this) != 0;
    csv_set_opts(&parser_, 0);
    return complete_ ? &row_ : nullptr;
  }

  std::size_t number() const { return number_; }

  // Call at the end.
  void refuse_open_quote() const {
    if (quote_left_open_) fail(Fault::usage, "row {}: a quote is left open", number_);
  }

 private:
  static void on_cell(void* bytes, std::size_t size, void* self) {
    static_cast<ListRows*>(self)->row_.emplace_back(trimmed({static_cast<char*>(bytes), size}));
  }
  static void on_row(int /*terminator*/, void* self) {
    static_cast<ListRows*>(self)->complete_ = true;
  }

  csv_parser parser_{};
  std::string_view rest_;
  ListRow row_;
  bool complete_ = false;
  bool quote_left_open_ = false;
  std::size_t number_ = 0;
};

class ListBuilder {
 public:
  void add(std::string_view value, std::size_t row) {
    if (value.empty()) return;
    if (value.size() > kMaxListValueBytes || rules::has_control_character(value)) {
      fail(Fault::usage, "row {}: \"{}\" is not one line of at most {} bytes", row,
           printable(shortened(value, 40)), kMaxListValueBytes);
    }
    if (spans_.size() == kMaxListRows) {
      fail(Fault::usage, "a list may have {}", counted(kMaxListRows, "row"));
    }
    const std::string line = rules::list_line(value);
    spans_.emplace_back(lines_.size(), line.size());
    lines_ += line;
  }

  std::string finish() {
    if (spans_.empty()) fail(Fault::usage, "the list has no values, so no record could pass");
    const auto line = [&](Span span) {
      return std::string_view(lines_).substr(span.first, span.second);
    };
    std::ranges::sort(spans_, {}, line);
    const auto same = [&](Span left, Span right) { return line(left) == line(right); };
    spans_.erase(std::unique(spans_.begin(), spans_.end(), same), spans_.end());
    std::string file(rules::kListHeader);
    file.reserve(file.size() + lines_.size() + spans_.size());
    for (const Span& span : spans_) file.append(line(span)) += '\n';
    return file;
  }

 private:
  using Span = std::pair<std::uint32_t, std::uint32_t>;
  std::string lines_;
  std::vector<Span> spans_;
};

// "Part Number" and "part_number" are one heading.
std::string heading_key(std::string_view heading) {
  std::string key = lower_case(heading);
  std::erase_if(key, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  return key;
}

struct ListHeading {
  char separator = ',';
  std::size_t row = 0;
  std::size_t column = 0;
  std::size_t cells = 0;
  std::size_t filled = 0;
};

// The widest row that has the heading, since a title above it may be the same word.
ListHeading find_heading(std::string_view text, std::string_view column) {
  const std::string key = heading_key(column);
  ListHeading best;
  for (const char separator : kListSeparators) {
    ListRows rows(text, separator);
    for (const auto* row = rows.next(); row != nullptr && rows.number() <= kRowsAboveHeading;
         row = rows.next()) {
      const auto cell = std::ranges::find(*row, key, heading_key);
      const std::size_t filled = filled_cells(*row);
      if (cell == row->end() || filled <= best.filled) continue;
      if (std::ranges::count(*row, key, heading_key) > 1) {
        fail(Fault::usage, "two columns are headed \"{}\"", printable(column));
      }
      best = {separator, rows.number(), static_cast<std::size_t>(cell - row->begin()), row->size(),
              filled};
    }
  }
  if (best.filled == 0) {
    fail(Fault::usage, "no column is headed \"{}\" in the first {} rows", printable(column),
         kRowsAboveHeading);
  }
  return best;
}

void add_column(std::string_view text, std::string_view column, ListBuilder& builder) {
  const ListHeading heading = find_heading(text, column);
  ListRows rows(text, heading.separator);
  while (const ListRow* row = rows.next()) {
    if (rows.number() <= heading.row || heading.column >= row->size()) continue;
    // An unquoted separator inside a value has cut it, or moved the cells after it.
    if (filled_cells(*row) > heading.cells) {
      fail(Fault::usage, "row {} has more cells than there are headings", rows.number());
    }
    builder.add((*row)[heading.column], rows.number());
  }
  rows.refuse_open_quote();
}

void add_lines(std::string_view text, ListBuilder& builder) {
  const std::size_t separator = text.find_first_of(kListSeparators);
  ListRows rows(text, separator == std::string_view::npos ? ',' : text[separator]);
  while (const ListRow* row = rows.next()) {
    if (filled_cells(*row) > 1) {
      fail(Fault::usage, "row {} has several columns; name the one to use", rows.number());
    }
    for (const std::string& cell : *row) builder.add(cell, rows.number());
  }
  rows.refuse_open_quote();
}

}  // namespace

std::string build_site_list(std::string_view text, std::string_view column) {
  if (!is_utf8(text) || text.find('\0') != std::string_view::npos) {
    fail(Fault::usage, "not UTF-8 text; save it as UTF-8");
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  ListBuilder builder;
  if (column.empty()) {
    add_lines(text, builder);
  } else {
    add_column(text, column, builder);
  }
  return builder.finish();
}

}  // namespace redtag
