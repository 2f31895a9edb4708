#include <gtest/gtest.h>

#include <random>

#include "tests/formats/split.hpp"
#include "tests/support/fails_with.hpp"

namespace redtag::testing {
namespace {

constexpr std::string_view kHeader =
    "aircraft_registration,ata_chapter,part_number,work_order_id\n";
constexpr std::string_view kFields =
    R"({"aircraft_registration":"N1AB","ata_chapter":24,"part_number":"007","work_order_id":"W1"})";

std::string under_header(std::string_view rows) { return std::string(kHeader).append(rows); }

FormatOptions options_from(std::string_view settings) {
  return read_format_options(Json::parse(settings, Fault::usage),
                             [](const std::string& name) { return name; });
}

Cuts rows_of(std::string_view input, const FormatOptions& options = {}, std::size_t chunk = 4099) {
  return split_with(*make_splitter(Format::csv, options), input, chunk);
}

Texts fields_of_rows(std::string_view input, const FormatOptions& options = {}) {
  Texts fields;
  for (const Cut& cut : rows_of(input, options)) fields.push_back(cut.fields);
  return fields;
}

std::string latin_as_utf16(std::string_view latin, bool big_endian) {
  std::string wide;
  for (const char byte : latin)
    wide += big_endian ? std::string{'\0', byte} : std::string{byte, '\0'};
  return wide;
}

TEST(Csv, ReadsAlikeHoweverItWasSaved) {
  for (const std::string& input : {
           under_header("N1AB,24,007,W1"),
           under_header("\n,,,\n N1AB , 024 ,\"007\",W1,,\n\"\",,\n"),
           "\xEF\xBB\xBF" + under_header("") + "\xEF\xBB\xBF" + under_header("N1AB,24,007,W1\n"),
           "Work order ID\nHangar 3, March\nThe 6\" box,,,\n" + under_header("N1AB,24,007,W1\n"),
           std::string(
               "sep=;\r\nAircraft Registration;ATA-Chapter;\"Part\nNumber\";WorkOrderID;\r\n"
               "N1AB;24;007;W1;\r\n"),
           std::string("\tAIRCRAFT_REGISTRATION\tata chapter\tpart number\twork order id\r"
                       "\tN1AB\t24\t007\tW1\r"),
       }) {
    EXPECT_EQ(fields_of_rows(input), Texts{std::string(kFields)}) << input;
  }
}

TEST(Csv, ThePayloadIsTheRowAsSaved) {
  const Cuts cuts = rows_of(under_header("\n N1,24,\"a,\"\"\r\nb\",W \r\nN2,25,3/4\" BOLT,W"));
  ASSERT_EQ(numbered(cuts), (Texts{"3: N1,24,\"a,\"\"\r\nb\",W ", "5:N2,25,3/4\" BOLT,W"}));
  EXPECT_EQ(cuts[0].format, "csv");
  EXPECT_EQ(Json::parse(cuts[0].fields)["part_number"].text(), "a,\"\nb");
  EXPECT_EQ(Json::parse(cuts[1].fields)["part_number"].text(), "3/4\" BOLT");
}

TEST(Csv, DecodesTheFieldsAndNotThePayload) {
  const std::string row = "N1,24,Nu\xF1o,W";
  const std::string table = under_header(row + "\r\n");
  const auto expect_row = [](const Cuts& cuts, const std::string& payload) {
    ASSERT_EQ(numbered(cuts), Texts{"2:" + payload});
    EXPECT_EQ(Json::parse(cuts[0].fields)["part_number"].text(), "Nuño");
  };
  expect_row(rows_of("\xFF\xFE" + latin_as_utf16(table, false), {}, 1), latin_as_utf16(row, false));
  expect_row(rows_of("\xFE\xFF" + latin_as_utf16(table, true)), latin_as_utf16(row, true));
  expect_row(rows_of(table, options_from(R"({"encoding": "windows-1252"})")), row);
  EXPECT_TRUE(fails_with(Fault::refused, "line 2 is not UTF-8", [&] { rows_of(table); }));
  EXPECT_TRUE(
      fails_with(Fault::refused, "UTF-16", [] { rows_of(latin_as_utf16(kHeader, false)); }));
}

TEST(Csv, TypesACellOnlyWhenItPlainlyFits) {
  const FormatOptions options{.rules = RuleSet::compile(R"({"required": ["b"], "properties": {
      "i": {"type": "integer"}, "n": {"type": "number"}, "b": {"type": ["boolean", "null"]}}})")};
  EXPECT_EQ(
      fields_of_rows("i;n;b\n05;-00.50;TRUE\n24.0;1,5;yes\n00;1E+5\n99999999999999999999", options),
      (Texts{R"({"i":5,"n":-0.50,"b":true})", R"({"i":"24.0","n":"1,5","b":"yes"})",
             R"({"i":0,"n":"1E+5","b":null})", R"({"i":"99999999999999999999","b":null})"}));
}

TEST(Csv, DropsNoCellUnlessToldTo) {
  const std::string table = "Tail,ata_chapter,,Clerk\nN1,24,x,Ann,y\n";
  const FormatOptions options = options_from(
      R"({"columns": {"TAIL": "aircraft_registration"}, "ignore_columns": ["clerk"]})");
  EXPECT_EQ(
      fields_of_rows(table, options),
      Texts{R"({"aircraft_registration":"N1","ata_chapter":24,"column 3":"x","column 5":"y"})"});
  EXPECT_EQ(fields_of_rows("part_number,ata_chapter,Clerk\nP,24,Ann"),
            Texts{R"({"part_number":"P","ata_chapter":24,"Clerk":"Ann"})"});
}

TEST(Csv, ATitleThatNamesOptionalFieldsIsNotTheHeader) {
  const FormatOptions options{
      .rules = RuleSet::compile(
          R"({"required": ["a"], "properties": {"a": {}, "b": {}, "date": {}, "clerk": {}}})")};
  EXPECT_EQ(fields_of_rows("Date,Clerk\na,b,date,clerk\nx,y", options),
            Texts{R"({"a":"x","b":"y"})"});
}

TEST(Csv, FollowsARepeatedHeaderInAnotherOrder) {
  EXPECT_EQ(fields_of_rows("part_number,ata_chapter\nATA Chapter,Part Number\n24,P"),
            Texts{R"({"ata_chapter":24,"part_number":"P"})"});
}

TEST(Csv, RefusesWhatIsAmbiguousBeforeGivingAnyRecord) {
  const std::string good = under_header("N1,24,P,W\n");
  for (const auto& [input, words] : std::vector<std::pair<std::string, std::string>>{
           {"N1,24,P,W\n", "no header row"},
           {"N1,2x,P,W\n" + good, "line 1 stands above the header"},
           {"N1,24\n" + good, "line 1 stands above the header"},
           {good + "N2,24,\"P,W\nN3,24,P,W\n", "line 3: a quote is never closed"},
           {good + "N2,24,\"P,W\nN3,24,\"P\",W\n", "line 3: a stray quote"},
           {good + "\"" + repeated(std::string(999, 'x') + "\n", 1100), "not closed within 1 MiB"},
           {good + "work_order_id,part_number\nW,P\n", "line 3: a second header"},
           {good + std::string(20000, ','), "16,384 cells"},
           {"part_number,Part Number,ata_chapter\n", "two columns hold \"part_number\""},
       }) {
    Cuts cuts;
    const std::string_view bytes = input;
    EXPECT_TRUE(fails_with(Fault::refused, words, [&] {
      const auto splitter = make_splitter(Format::csv);
      splitter->feed(bytes, collect_into(cuts));
      splitter->finish(collect_into(cuts));
    }));
    EXPECT_TRUE(cuts.empty());
  }
}

TEST(Csv, KeepsOnlyTheLengthAndHashOfARowOverTheLimit) {
  const std::string large = "N1,24,P," + std::string(kMaxRecordBytes + 9000, 'x');
  const Cuts cuts = rows_of(under_header(large + "\r\nN1AB,24,007,W1\n"));
  ASSERT_EQ(cuts.size(), 2U);
  EXPECT_EQ(cuts[0].oversize, oversize_of(large));
  EXPECT_EQ(cuts[1].fields, kFields);
}

TEST(Csv, GivesBackWhateverWasQuotedHoweverItIsChunked) {
  const Texts pieces{"a", " ", ",", ";", "\t", "\n", "\"", "é", "\\"};
  const Texts ends{"\n", "\r\n", "\r"};
  std::seed_seq seed{5};
  std::mt19937 random(seed);
  for (int round = 0; round < 200; ++round) {
    std::string input = "part_number,ata_chapter\n";
    Texts parts(3, "P");
    for (std::string& part : parts) {
      input += "\"P";
      for (auto count = random() % 6; count > 0; --count) {
        const std::string& piece = pieces[random() % pieces.size()];
        part += piece;
        input += piece == "\"" ? "\"\"" : piece;
      }
      input += "\",24" + ends[random() % ends.size()];
    }
    const Cuts cuts = split(Format::csv, input, 1 + random() % 5);
    ASSERT_EQ(cuts, split(Format::csv, input));
    Texts read;
    for (const Cut& cut : cuts) read.push_back(Json::parse(cut.fields)["part_number"].text());
    ASSERT_EQ(read, parts);
  }
}

TEST(FormatSettings, NameTheKeyThatIsWrong) {
  for (const std::string name : {"klingon", "UTF-32", "UTF-8//IGNORE"}) {
    EXPECT_TRUE(fails_with(Fault::usage, "encoding must be",
                           [&] { options_from(R"({"encoding": ")" + name + "\"}"); }));
  }
  EXPECT_TRUE(fails_with(Fault::usage, "colums", [] { options_from(R"({"colums": {}})"); }));
  EXPECT_TRUE(fails_with(Fault::usage, "card.json: not valid JSON",
                         [] { options_from(R"({"template": "card.json"})"); }));
  EXPECT_TRUE(fails_with(Fault::usage, "jsonl, json, csv, tesseract", [] { format_named("xml"); }));
  EXPECT_EQ(format_of_file("INDEX.CSV"), Format::csv);
}

}  // namespace
}  // namespace redtag::testing
