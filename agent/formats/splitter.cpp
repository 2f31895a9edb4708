#include "agent/formats/splitter.hpp"

#include <fmt/format.h>

#include "agent/formats/json_file.hpp"
#include "agent/formats/json_lines.hpp"
#include "platform/error.hpp"
#include "platform/names.hpp"
#include "platform/text.hpp"

namespace redtag {
namespace {

constexpr auto kFormatNames = names_for<Format>("jsonl", "json");

}  // namespace

Format format_of_file(std::string_view name) {
  return lower_case(name).ends_with(".json") ? Format::json : Format::json_lines;
}

Format format_named(std::string_view name) {
  if (const auto format = kFormatNames.find(lower_case(name))) return *format;
  fail(Fault::usage, "\"{}\" is not a format; the formats are {}", printable(name),
       fmt::join(kFormatNames.names, ", "));
}

std::unique_ptr<Splitter> make_splitter(Format format) {
  if (format == Format::json) return make_json_file_splitter();
  return std::make_unique<JsonLinesSplitter>();
}

}  // namespace redtag
