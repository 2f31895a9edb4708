#include <fmt/core.h>
#include <gtest/gtest.h>

#include <sstream>

#include "tests/formats/split.hpp"
#include "tests/support/fails_with.hpp"
#include "tests/support/scratch.hpp"

namespace redtag::testing {
namespace {

constexpr std::string_view kTsvHeader =
    "level\tpage_num\tblock_num\tpar_num\tline_num\tword_"
    "num\tleft\ttop\twidth\theight\tconf\ttext\n";

// Words are 100 pixels apart and lines 30. Each word is one point less sure than the one before.
std::string page_rows(const Texts& lines, int page = 1) {
  std::string rows = fmt::format("1\t{}\t0\t0\t0\t0\t0\t0\t900\t600\t-1\t", page);
  int line_number = 0;
  for (const std::string& line : lines) {
    std::istringstream words(line);
    ++line_number;
    int count = 0;
    for (std::string word; words >> word; ++count) {
      rows += fmt::format("\n5\t{}\t1\t1\t{}\t{}\t{}\t{}\t90\t20\t{}.5\t{}", page, line_number,
                          count + 1, 100 * count, 30 * line_number, 95 - count, word);
    }
  }
  return rows;
}

Cuts pages_of(const std::string& rows, const FormatOptions& options = {}) {
  return split_with(*make_splitter(Format::tesseract, options), std::string(kTsvHeader) + rows,
                    999);
}

std::string card_fields(const Texts& lines, const FormatOptions& options = {}) {
  return pages_of(page_rows(lines), options).at(0).fields;
}

TEST(Tesseract, APageIsARecordWithEachFieldsConfidenceAndBox) {
  const std::string first = page_rows({"WORK CARD", "Part Number: AN3 5A", "Date: 2027-01-02"});
  const std::string blank = page_rows({}, 2);
  const Cuts cuts = pages_of(first + "\r\n" + blank + "\n" + std::string(kTsvHeader) + blank);
  ASSERT_EQ(numbered(cuts), (Texts{"2:" + first, "11:" + blank, "13:" + blank}));
  EXPECT_EQ(cuts[0].format, "tesseract");
  EXPECT_EQ(cuts[0].fields, R"({"part_number":"AN3 5A"})");
  EXPECT_EQ(cuts[0].reading, R"({"part_number":{"confidence":92.5,"box":[200,60,190,20]}})");
  EXPECT_EQ(cuts[1].fields, "{}");
}

TEST(Tesseract, ForgivesTheLabelButNeverCorrectsTheValue) {
  EXPECT_EQ(
      card_fields({"| REGISTRATION; \"N9O8)", "ATAChapter:05 Work Order : W-1", "Part Number, X"}),
      R"({"aircraft_registration":"\"N9O8)"
      R"x()","ata_chapter":5,"work_order_id":"W-1","part_number":"X"})x");
  EXPECT_EQ(card_fields({"ATA Chapter: 2A", "Part Number:"}), R"({"ata_chapter":"2A"})");
}

TEST(Tesseract, DoesNotGuessBetweenLabels) {
  EXPECT_EQ(card_fields({"Part Number Off: A1", "Old Part Number: A2", "Finding: NO WORK ORDER 7"}),
            "{}");
  EXPECT_EQ(card_fields({"Work Order: 1", "Work Order: 2"}),
            R"({"work_order_id":"1","work_order_id":"2"})");
}

TEST(Tesseract, FindsAValueThatWasReadAsAColumnOfItsOwn) {
  const std::string rows = page_rows({"Registration:", "ATA Chapter:"}) +
                           "\n5\t1\t2\t1\t1\t1\t400\t32\t90\t20\t90\tN1AB"
                           "\n5\t1\t2\t1\t2\t1\t400\t61\t90\t20\t90,5\t24";
  EXPECT_EQ(pages_of(rows).at(0).fields, R"({"aircraft_registration":"N1AB","ata_chapter":24})");
}

TEST(Tesseract, GivesTheRulesTheOptionalFieldsThatTheyName) {
  const FormatOptions options{.rules =
                                  RuleSet::compile(R"({"x-redtag": {"confidence": {"floor": 60}},
      "properties": {"description": {"type": "string"}, "confidence": {"type": "object"}}})")};
  EXPECT_EQ(
      card_fields({"Date: 2027-01-02", "Finding: LAMP", "BURNED OUT", "Signed: Ann"}, options),
      R"({"description":"LAMP BURNED OUT","confidence":{"description":94.5}})");
}

TEST(Tesseract, TakesASitesOwnTemplate) {
  const FormatOptions options{
      .card = CardTemplate::parse(R"({"fields": {"part_number": {"labels": ["P/N"]}}})")};
  EXPECT_EQ(card_fields({"P/N 123"}, options), R"({"part_number":"123"})");
  EXPECT_TRUE(fails_with(Fault::usage, "fields.b.labels.0 is given twice", [] {
    CardTemplate::parse(R"({"fields": {"a": {"labels": ["P/N"]}, "b": {"labels": ["pn"]}}})");
  }));
}

TEST(Tesseract, RefusesARowThatTesseractDidNotWrite) {
  EXPECT_TRUE(fails_with(Fault::refused, "line 3: top is \"\"",
                         [] { pages_of(page_rows({}) + "\n5\t1\t1\t1\t1\t1\t40"); }));
}

TEST(Tesseract, KeepsOnlyTheLengthAndHashOfAPageOverTheLimit) {
  const std::string large = page_rows(Texts(1100, std::string(999, 'x')));
  const Cuts cuts = pages_of(large + "\n" + page_rows({"Work Order: 1"}, 2));
  ASSERT_EQ(cuts.size(), 2U);
  EXPECT_EQ(cuts[0].oversize, oversize_of(large));
  EXPECT_EQ(cuts[1].fields, R"({"work_order_id":"1"})");
}

TEST(Tesseract, ATsvIndexFileIsToldByItsHeader) {
  const Cuts cuts = split(format_of_file("index.tsv"), "part_number\tata_chapter\nP\t24\n");
  ASSERT_EQ(cuts.size(), 1U);
  EXPECT_EQ(cuts[0].format, "csv");
}

TEST(Tesseract, ReadsRealCards) {
  const auto folder = outside_data("ocr-pages");
  if (!folder) GTEST_SKIP() << "the scanned cards are not here";
  const Cuts index = split(Format::json_lines, read_file(*folder / "index.jsonl", kMaxRecordBytes));
  ASSERT_FALSE(index.empty());
  for (const Cut& entry : index) {
    const Json card = Json::parse(entry.payload);
    const Cuts pages = split(Format::tesseract,
                             read_file(*folder / (card["page"].text() + ".tsv"), kMaxRecordBytes));
    ASSERT_EQ(pages.size(), 1U);
    for (const Json& expected : card["ocr"].members()) {
      const Json field = Json::parse(pages[0].fields)[expected.key()];
      ASSERT_EQ(static_cast<bool>(field), static_cast<bool>(expected)) << entry.payload;
      if (!expected) continue;
      EXPECT_EQ(field.print(), expected.print());
      EXPECT_NEAR(Json::parse(pages[0].reading)[expected.key()]["confidence"].real(),
                  card["confidence"][expected.key()].real(), 0.051);
    }
  }
}

}  // namespace
}  // namespace redtag::testing
