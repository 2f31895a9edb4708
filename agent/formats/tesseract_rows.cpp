#include "agent/formats/tesseract_rows.hpp"

#include <array>
#include <charconv>
#include <optional>

#include "agent/formats/card_reader.hpp"
#include "platform/error.hpp"
#include "platform/names.hpp"

namespace redtag {
namespace {

enum class Tsv { level, page, block, paragraph, line, left, top, width, height, confidence, text };

constexpr auto kTsvNames = names_for<Tsv>("level", "page_num", "block_num", "par_num", "line_num",
                                          "left", "top", "width", "height", "conf", "text");
constexpr std::uint64_t kPageLevel = 1;
constexpr std::uint64_t kWordLevel = 5;

// Where each column stands in a row.
using TsvLayout = std::array<std::size_t, kTsvNames.names.size()>;

std::optional<TsvLayout> tsv_layout_of(const Cells& cells) {
  TsvLayout layout{};
  for (std::size_t index = 0; index < layout.size(); ++index) {
    const auto found = std::ranges::find(cells, label_key(kTsvNames.names[index]), label_key);
    if (found == cells.end()) return std::nullopt;
    layout[index] = static_cast<std::size_t>(found - cells.begin());
  }
  return layout;
}

class TsvRow {
 public:
  TsvRow(const Cells& cells, const TsvLayout& layout) : cells_(cells), layout_(layout) {}

  // An editor may have trimmed the empty cell at a row's end.
  std::string_view text(Tsv column) const {
    const std::size_t index = layout_[static_cast<std::size_t>(column)];
    return index < cells_.size() ? trimmed(cells_[index]) : std::string_view();
  }

  std::uint64_t number(Tsv column) const {
    const auto value = parse_unsigned(text(column));
    if (!value || *value > UINT32_MAX) reject(column);
    return *value;
  }

  Word word() const {
    const std::uint64_t left = number(Tsv::left);
    const std::uint64_t top = number(Tsv::top);
    return {std::string(text(Tsv::text)),
            {left, top, left + number(Tsv::width), top + number(Tsv::height)},
            confidence()};
  }

 private:
  // It is at most 100, so a comma can only be a decimal mark. Tesseract's -1 means "none".
  double confidence() const {
    std::string digits(text(Tsv::confidence));
    std::ranges::replace(digits, ',', '.');
    double value = 0;
    const char* end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(digits.data(), end, value);
    const bool in_range = value >= -1 && value <= 100;
    if (error != std::errc() || stop != end || !in_range) reject(Tsv::confidence);
    return std::max(value, 0.0);
  }

  [[noreturn]] void reject(Tsv column) const {
    fail(Fault::refused, "{} is \"{}\", which is not a number that Tesseract writes there",
         kTsvNames.of(column), printable(shortened(text(column), 40)));
  }

  const Cells& cells_;
  const TsvLayout& layout_;
};

class TesseractRows final : public RowReader {
 public:
  TesseractRows(const TsvLayout& layout, std::size_t width, const FormatOptions& options)
      : options_(options), layout_(layout), width_(width) {}

  bool could_be_data(const Cells& cells) const override {
    return 2 * count_filled(cells) > layout_.size();
  }

  void add(const SavedRow& row, const RecordSink& sink) override {
    if (const auto layout = tsv_layout_of(row.cells)) {
      layout_ = *layout;
      return finish(sink);
    }
    for (std::size_t index = width_; index < row.cells.size(); ++index) {
      if (!row.cells[index].empty()) fail(Fault::refused, "the row has more cells than the header");
    }
    const TsvRow cells(row.cells, layout_);
    const std::uint64_t level = cells.number(Tsv::level);
    const std::uint64_t number = cells.number(Tsv::page);
    if (level == kPageLevel || number != page_.number) finish(sink);
    if (page_.first_line == 0) page_.first_line = row.line;
    page_.number = number;
    keep_saved(row);
    if (level == kWordLevel) keep_word(cells);
  }

  void add_oversize(const Record& /*record*/, const RecordSink& /*sink*/) override {
    fail(Fault::refused, "the row is longer than 1 MiB, so it is not one of Tesseract's");
  }

  void finish(const RecordSink& sink) override {
    if (page_.first_line != 0 && sink) give_page(sink);
    page_ = {};
  }

 private:
  using LineId = std::array<std::uint64_t, 3>;

  struct Page {
    std::uint64_t number = 0;
    std::uint64_t first_line = 0;
    std::string saved;
    // Joins `saved` only if another row follows.
    std::string last_end;
    // Takes over from `saved` and `lines` when the page is too large.
    std::optional<Sha256> hash;
    std::uint64_t hashed = 0;
    std::vector<Words> lines;
    LineId last_line{};
  };

  void keep_saved(const SavedRow& row) {
    page_.saved.append(page_.last_end).append(row.saved);
    page_.last_end = row.saved_end;
    if (!page_.hash && page_.saved.size() > kMaxRecordBytes) page_.hash.emplace();
    if (!page_.hash) return;
    page_.hash->add(page_.saved);
    page_.hashed += page_.saved.size();
    page_.saved.clear();
  }

  void keep_word(const TsvRow& cells) {
    Word word = cells.word();
    const LineId line{cells.number(Tsv::block), cells.number(Tsv::paragraph),
                      cells.number(Tsv::line)};
    if (word.text.empty() || page_.hash) return;
    if (page_.lines.empty() || line != page_.last_line) page_.lines.emplace_back();
    page_.last_line = line;
    page_.lines.back().push_back(std::move(word));
  }

  void give_page(const RecordSink& sink) {
    if (page_.hash) {
      return sink(
          {.line = page_.first_line, .oversize = Oversize{page_.hashed, {page_.hash->finish()}}});
    }
    const CardReading card = read_card(page_.lines, options_);
    sink(within_limit({.line = page_.first_line,
                       .payload = page_.saved,
                       .format = "tesseract",
                       .fields = card.fields,
                       .reading = card.reading}));
  }

  const FormatOptions& options_;
  TsvLayout layout_;
  std::size_t width_;
  Page page_;
};

}  // namespace

std::unique_ptr<RowReader> tesseract_rows_under(const Cells& cells, const FormatOptions& options) {
  const auto layout = tsv_layout_of(cells);
  return layout ? std::make_unique<TesseractRows>(*layout, cells.size(), options) : nullptr;
}

}  // namespace redtag
