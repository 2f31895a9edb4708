#include "agent/formats/splitter.hpp"

#include <fmt/format.h>

#include "agent/formats/json_file.hpp"
#include "agent/formats/json_lines.hpp"
#include "agent/formats/table.hpp"
#include "platform/error.hpp"
#include "platform/names.hpp"
#include "platform/text.hpp"

namespace redtag {
namespace {

constexpr auto kFormatNames = names_for<Format>("jsonl", "json", "csv", "tesseract");

}  // namespace

Format format_of_file(std::string_view name) {
  const std::string lower = lower_case(name);
  if (lower.ends_with(".json")) return Format::json;
  if (lower.ends_with(".csv")) return Format::csv;
  return lower.ends_with(".tsv") ? Format::tesseract : Format::json_lines;
}

Format format_named(std::string_view name) {
  if (const auto format = kFormatNames.find(lower_case(name))) return *format;
  fail(Fault::usage, "\"{}\" is not a format; the formats are {}", printable(name),
       fmt::join(kFormatNames.names, ", "));
}

std::string_view name_of(Format format) { return kFormatNames.of(format); }

std::unique_ptr<Splitter> make_splitter(Format format, const FormatOptions& options) {
  if (format == Format::json_lines) return std::make_unique<JsonLinesSplitter>();
  return format == Format::json ? make_json_file_splitter() : make_table_splitter(options);
}

std::unique_ptr<Splitter> make_splitter(Format format) {
  static const FormatOptions defaults;
  return make_splitter(format, defaults);
}

}  // namespace redtag
