// Bytes to records: JSON Lines and JSON files, then CSV and Tesseract's TSV.

#include "agent/formats/framing.hpp"
#include "platform/json_writer.hpp"
#include "platform/text.hpp"
#include "tests/formats/split.hpp"
#include "tests/fuzz/targets/target.hpp"

namespace redtag::fuzz {
namespace {

using testing::Cut;
using testing::Cuts;

// After a leading "~", the next "~x" stands for nearly a whole record's worth of x, so that short
// inputs reach both sides of the size limit.
std::string stretched(std::string_view input) {
  const std::size_t at = input.find('~', 1);
  if (!input.starts_with('~') || at >= input.size() - 1) return std::string(input);
  return std::string(input.substr(1, at - 1))
      .append(kMaxRecordBytes - 16, input[at + 1])
      .append(input.substr(at + 2));
}

struct Reading {
  Cuts cuts;
  std::string refusal;

  bool operator==(const Reading&) const = default;
};

Reading read_in_chunks(Format format, const FormatOptions& options, std::string_view input,
                       std::size_t chunk_size) {
  Reading reading;
  const auto refusal = refusal_of([&] {
    testing::feed(*make_splitter(format, options), input, chunk_size,
                  testing::collect_into(reading.cuts));
  });
  promise(!refusal || refusal->fault() == Fault::refused, "bad input is refused, and no more");
  if (refusal) reading.refusal = refusal->what();
  return reading;
}

Reading read_both_ways(Format format, const FormatOptions& options, std::string_view input) {
  const std::size_t small = input.size() % 5 + (input.size() < 65'536 ? 1 : 65'519);
  Reading whole = read_in_chunks(format, options, input, input.size() + 1);
  promise(whole == read_in_chunks(format, options, input, small), "chunking changes nothing");
  return whole;
}

std::size_t length_of(const Cut& cut) {
  return cut.oversize ? static_cast<std::size_t>(cut.oversize->length) : cut.payload.size();
}

bool starts_with_record(std::string_view rest, const Cut& cut) {
  return cut.oversize ? testing::oversize_of(rest.substr(0, length_of(cut))) == *cut.oversize
                      : rest.starts_with(cut.payload);
}

// Besides framing, only an array's own punctuation may stand between records.
void promise_nothing_lost(const Reading& reading, std::string_view input) {
  constexpr std::string_view kPunctuation = "[],";
  const auto skip_punctuation = [&](std::string_view& rest) {
    promise(!rest.empty() && kPunctuation.find(rest.front()) != std::string_view::npos,
            "every byte comes back in a record", rest);
    rest = after_framing(rest.substr(1));
  };
  const bool only_lf = input.find('\r') == std::string_view::npos;
  std::string_view rest = after_framing(input);
  for (const Cut& cut : reading.cuts) {
    promise(length_of(cut) > 0 && cut.payload == unframed(cut.payload), "framing is no record");
    promise(cut.oversize.has_value() == (length_of(cut) > kMaxRecordBytes), "the limit is exact");
    while (!starts_with_record(rest, cut)) skip_punctuation(rest);
    if (only_lf && kPunctuation.find(rest.front()) == std::string_view::npos) {
      const auto ends = std::count(input.data(), rest.data(), '\n');
      promise(cut.line == static_cast<std::uint64_t>(ends) + 1, "a record knows its line", rest);
    }
    rest = after_framing(rest.substr(length_of(cut)));
  }
  while (reading.refusal.empty() && !rest.empty()) skip_punctuation(rest);
}

const std::vector<FormatOptions>& table_options() {
  static const RuleSet part145 = RuleSet::compile(shipped("rules/part145.json"));
  static const RuleSet typed = RuleSet::compile(R"({"required": ["ata_chapter", "part_number"],
    "properties": {"aircraft_registration": {"type": "boolean"}, "ata_chapter": {"type": "number"},
    "part_number": {"type": ["integer", "null"]}, "work_order_id": {"type": "array"}}})");
  static const std::vector<FormatOptions> all{{.rules = part145},
                                              {.encoding = "WINDOWS-1252",
                                               .columns = {{"tail", "aircraft_registration"}},
                                               .ignored_columns = {"clerk"}},
                                              {.rules = typed}};
  return all;
}

void promise_rows_are_evidence(const Reading& reading, std::string_view input) {
  promise(reading.refusal.empty() || reading.cuts.empty(), "a table is refused whole");
  std::uint64_t line = 0;
  for (const Cut& cut : reading.cuts) {
    promise(cut.line > std::exchange(line, cut.line), "records come in order");
    if (cut.oversize) continue;
    const std::size_t at = input.find(cut.payload);
    promise(at != std::string_view::npos, "a payload is the source's own bytes", cut.payload);
    promise(cut.payload.size() <= kMaxRecordBytes, "no record passes the limit");
    input.remove_prefix(at + cut.payload.size());
    promise_json(cut.fields);
    if (!cut.reading.empty()) promise_json(cut.reading);
  }
}

void promise_cell_comes_back(std::string_view text) {
  const std::string cell = "x" + std::string(text.substr(0, text.find_first_of("\r\n")));
  if (!is_utf8(cell) || cell.size() > 4096) return;
  const std::string row = fmt::format(R"(P,"{}")", replaced(cell, "\"", "\"\""));
  std::string fields = R"({"part_number":"P","work_order_id":)";
  append_json_string(fields, cell);
  const Reading reading =
      read_in_chunks(Format::csv, table_options().front(), "part number,work order id\n" + row, 64);
  if (cell.find('\0') != std::string::npos && !reading.refusal.empty()) return;
  promise(reading.cuts == Cuts{{2, row, "csv", fields + "}", "", {}}}, "a cell comes back exactly",
          row);
}

}  // namespace

void try_splitting(std::string_view input) {
  const std::string bytes = stretched(input);
  for (const Format format : {Format::json_lines, Format::json}) {
    promise_nothing_lost(read_both_ways(format, table_options().front(), bytes), bytes);
  }
}

Seeds splitting_seeds() {
  const std::string misread = shipped("samples/misread.json");
  return {shipped("samples/morning.jsonl").substr(0, 600),
          shipped("rules/mro-basic.json") + misread,
          "\xEF\xBB\xBF[" + misread + ",\r\n{\n  \"a\": [1e5, -0.5, true, null, \"\\u00e9\"]\n}]",
          "{\"a\":1}\r{\"a\":\r{\r",
          "{\n  'a': 1,\n  \"b\": {\n  }\n}{\n}\n[\n{\"a\":1},\n{\"a\":2}\n",
          "~{}\n{\"a\":\"~x 1234567\"}  \n{}\n",
          "~[{\"a\":1},{\"a\":~ 1234567890},2]"};
}

void try_tables(std::string_view input) {
  const std::string bytes = stretched(input);
  for (const FormatOptions& options : table_options()) {
    promise_rows_are_evidence(read_both_ways(Format::csv, options, bytes), bytes);
    if (bytes.size() > input.size()) break;
  }
  promise_cell_comes_back(input);
}

Seeds table_seeds() {
  const std::string header = "Aircraft Registration;ATA Chapter;Part Number;Work Order ID\r\n";
  const std::string csv = "Hangar 3, March\r\n\r\n" + header +
                          "N512DL;24;BAC27DFR12;WO-8841\r\ntrue;1.50;\"0\"\"\n7\"; ;more\r\n";
  std::string utf16 = "\xFF\xFE";
  for (const char byte : csv) utf16 += {byte, '\0'};
  const std::string tsv = replaced(
      "level|page_num|block_num|par_num|line_num|word_num|left|top|width|height|conf|text\n"
      "1|1|0|0|0|0|0|0|900|600|-1|\n"
      "5|1|1|1|1|1|0|30|90|20|95.5|P/N:\n5|1|1|1|1|2|100|30|90|20|61|AN3-5A\n"
      "5|1|1|1|1|3|200|30|90|20|90|ATA\n5|1|1|1|1|4|300|30|90|20|90|Chapter:05\n"
      "5|1|1|1|2|1|0|60|90|20|88|Description\n5|1|2|1|1|1|400|61|90|20|88|Cracked\n"
      "5|1|2|1|2|1|400|85|90|20|70|rib\n1|2|0|0|0|0|0|0|900|600|-1|\n",
      "|", "\t");
  return {csv,
          utf16,
          tsv,
          "\xEF\xBB\xBF" + replaced(csv, ";", "\t"),
          "Tail,Part Number,Clerk\nG-ABCD,\"Jos\xE9\",ana\n",
          "~" + header + "N1;24;~x;WO-123456\nN2;24;P;W\n"};
}

}  // namespace redtag::fuzz
