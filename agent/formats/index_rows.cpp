#include "agent/formats/index_rows.hpp"

#include <set>
#include <utility>

#include "agent/formats/typed_text.hpp"
#include "platform/error.hpp"

namespace redtag {
namespace {

struct Column {
  std::string key;
  std::string field;
  FieldType type{};
  // Whether the rules or the column map name it.
  bool known = false;
  bool ignored = false;
};

using Columns = std::vector<Column>;

std::string nameless_column(std::size_t index) { return fmt::format("column {}", index + 1); }

// A column that nobody names keeps its header as its field, so that no cell is dropped unseen.
Column column_for(const std::string& header, std::size_t index, const FormatOptions& options) {
  Column column{label_key(header), std::string(trimmed(header))};
  if (column.field.empty()) return {{}, nameless_column(index)};
  column.ignored = options.ignored_columns.contains(column.key);
  if (column.ignored) return column;

  const std::vector<std::string>& fields = options.rules.fields();
  if (const auto mapped = options.columns.find(column.key); mapped != options.columns.end()) {
    column.field = mapped->second;
    column.known = true;
  } else if (std::ranges::find(fields, column.field) == fields.end()) {
    const auto alike = std::ranges::find(fields, column.key, label_key);
    if (alike != fields.end()) column.field = *alike;
  }
  if (const auto type = options.rules.type_of(column.field)) {
    column.type = *type;
    column.known = true;
  }
  // Every row repeats it.
  constexpr std::size_t kMaxHeadingBytes = 128;
  if (!column.known) column.field = shortened(column.field, kMaxHeadingBytes);
  return column;
}

Columns columns_for(const Cells& cells, const FormatOptions& options) {
  Columns columns;
  for (const std::string& cell : cells)
    columns.push_back(column_for(cell, columns.size(), options));
  while (!columns.empty() && trimmed(cells[columns.size() - 1]).empty()) columns.pop_back();
  return columns;
}

// As a title such as "Date,2027-01-02,Technician,Ann" does.
bool names_only_extras(const Columns& columns, const RuleSet& rules) {
  const auto is_required = [&](const std::string& field) {
    return rules.type_of(field).value_or(FieldType{}).required;
  };
  return std::ranges::none_of(columns, is_required, &Column::field) &&
         std::ranges::any_of(rules.fields(), is_required);
}

void refuse_repeated_fields(const Columns& columns) {
  std::set<std::string_view> fields;
  for (const Column& column : columns) {
    if (column.ignored || fields.insert(column.field).second) continue;
    fail(Fault::refused,
         "two columns hold \"{}\"; rename one, or list it in formats.ignore_columns",
         printable(column.field));
  }
}

class IndexRows final : public RowReader {
 public:
  IndexRows(Columns columns, const FormatOptions& options) : options_(options) {
    adopt(std::move(columns));
    for (const std::string& field : options.rules.fields()) known_keys_.insert(label_key(field));
    for (const auto& column : options.columns) known_keys_.insert(column.first);
  }

  bool could_be_data(const Cells& cells) const override {
    const std::size_t filled = count_filled(cells);
    if (filled < 2) return false;
    if (cells.size() >= columns_.size() && 2 * filled > keys_.size()) return true;
    for (std::size_t index = 0; index < std::min(cells.size(), columns_.size()); ++index) {
      if (is_number_of(columns_[index].type, cells[index])) return true;
    }
    return false;
  }

  void add(const SavedRow& row, const RecordSink& sink) override {
    if (repeats_header(row.cells)) return adopt(columns_for(row.cells, options_));
    if (!sink) return refuse_other_header(row.cells);
    write_fields(row.cells);
    sink(
        within_limit({.line = row.line, .payload = row.saved, .format = "csv", .fields = fields_}));
  }

  void add_oversize(const Record& record, const RecordSink& sink) override {
    if (sink) sink(record);
  }

 private:
  void adopt(Columns columns) {
    refuse_repeated_fields(columns);
    columns_ = std::move(columns);
    for (const Column& column : columns_) {
      if (!column.key.empty()) keys_.insert(column.key);
    }
  }

  // Joined files and printed pages repeat it, perhaps in another order.
  bool repeats_header(const Cells& cells) const {
    std::set<std::string> keys;
    for (const std::string& cell : cells) {
      if (cell.empty()) continue;
      std::string key = label_key(cell);
      if (!keys_.contains(key)) return false;
      keys.insert(std::move(key));
    }
    return keys == keys_;
  }

  // The rows after it would be read under the wrong columns.
  void refuse_other_header(const Cells& cells) const {
    const auto is_name = [this](const std::string& cell) {
      return known_keys_.contains(label_key(cell));
    };
    if (std::ranges::count_if(cells, is_name) < 2) return;
    fail(Fault::refused,
         "a second header names other columns than the first; keep one table to a file");
  }

  void write_fields(const Cells& cells) {
    fields_.clear();
    JsonWriter json(fields_);
    json.object();
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      const Column& column = columns_[index];
      const std::string_view cell = index < cells.size() ? cells[index] : std::string_view();
      if (!column.ignored) write_typed(json, column.field, column.type, cell);
    }
    for (std::size_t index = columns_.size(); index < cells.size(); ++index) {
      write_typed(json, nameless_column(index), {}, cells[index]);
    }
    json.end_object();
  }

  const FormatOptions& options_;
  Columns columns_;
  std::set<std::string> keys_;
  std::set<std::string> known_keys_;
  std::string fields_;
};

}  // namespace

std::unique_ptr<RowReader> index_rows_under(const Cells& cells, const FormatOptions& options) {
  Columns columns = columns_for(cells, options);
  const std::size_t names = std::max(options.rules.fields().size(), options.columns.size());
  const auto known = static_cast<std::size_t>(std::ranges::count(columns, true, &Column::known));
  // One name could be a title, such as "Work order ID".
  const bool is_header = names == 0 ? count_filled(cells) > 1
                                    : known >= std::min<std::size_t>(names, 2) &&
                                          !names_only_extras(columns, options.rules);
  return is_header ? std::make_unique<IndexRows>(std::move(columns), options) : nullptr;
}

}  // namespace redtag
