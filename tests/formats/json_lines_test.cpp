#include <gtest/gtest.h>

#include "tests/formats/split.hpp"
#include "tests/support/fails_with.hpp"

namespace redtag::testing {
namespace {

using namespace std::string_literals;

Texts lines_of(std::string_view input) { return numbered(split(Format::json_lines, input)); }

TEST(JsonLines, DropsFramingAndNothingElse) {
  EXPECT_EQ(lines_of("\xEF\xBB\xBF{\"a\": 1}\r\n\r\n \t{} \n\xEF\xBB\xBF[1]\n\0\xFF x\ry\n024"s),
            (Texts{"1:{\"a\": 1}", "3:{}", "4:[1]", "5:\0\xFF x\ry"s, "6:024"}));
  EXPECT_EQ(lines_of("\xEF\xBB\xBF \r\n"), Texts{});
}

TEST(JsonLines, EndsLinesAtCrOnlyInACrOnlyFile) {
  EXPECT_EQ(lines_of("bad\r{}\r\r{}\r"), (Texts{"1:bad", "2:{}", "4:{}"}));
  EXPECT_EQ(lines_of("{}\r{}\r\n{}"), (Texts{"1:{}", "2:{}", "3:{}"}));
  EXPECT_EQ(lines_of("{\"a\":\r1}\r\r\n{}\n"), (Texts{"1:{\"a\":\r1}", "2:{}"}));
}

TEST(JsonLines, RefusesUtf16) {
  for (const Format format : {Format::json_lines, Format::json}) {
    EXPECT_TRUE(fails_with(Fault::refused, "UTF-16", [&] { split(format, "\xFF\xFE{\0"s, 1); }));
  }
}

TEST(JsonLines, KeepsOnlyTheLengthAndHashOfALineOverTheLimit) {
  const std::string largest(kMaxRecordBytes, 'x');
  const std::string padding(kMaxRecordBytes + 9, ' ');
  const std::string padded = "{" + padding + "}";
  const std::string input = " " + largest + " \r\n " + largest + "y \r\n" + padded + padding +
                            "\n" + padding + "{}" + padding;
  for (const std::size_t chunk_size : {std::size_t{4099}, input.size()}) {
    const Cuts cuts = split(Format::json_lines, input, chunk_size);
    ASSERT_EQ(cuts.size(), 4U);
    EXPECT_TRUE(cuts[0].payload == largest);
    EXPECT_EQ(cuts[1].oversize, oversize_of(largest + "y"));
    EXPECT_EQ(cuts[2].oversize, oversize_of(padded));
    EXPECT_EQ(numbered(cuts)[3], "4:{}");
  }
}

TEST(JsonLines, JoinsAPrettyPrintedRecordEvenWithASyntaxError) {
  for (const std::string record : {
           "{\n  \"a\": 1,\n\n  \"b\": [\n    {\"c\": 2}\n  ]\n}",
           "{\r\n\t\"a\": 1\r\n}",
           "{\n\"a\": [\n{\"c\": 2},\n{\"c\": 3}\n]\n}",
           "{\"a\": 1,\n \"b\": 2}",
           "{\n}",
           "{\n  \"a\": 024,\n  \"b\": [\n    {\"c\": 2}\n  ]\n}",
           "{\n  a: 1\n  b: \"x\n}",
           "{\n\"a\": 1\n\"b\": 2\n}",
           "{\n  \"a\": 1,",
           "{\n  \"a\": [\n    {\"c\": 2}",
           "[\n  {\"a\": 024},\n  {\"a\": 2}\n]",
       }) {
    const Cuts cuts = split(Format::json_lines, record + "\n{\"z\": 1}\n" + record);
    ASSERT_EQ(cuts.size(), 3U) << record;
    EXPECT_EQ(cuts[0].payload, record);
    EXPECT_EQ(cuts[2].payload, record);
  }
}

TEST(JsonLines, TakesTheElementsOfAPrettyPrintedArray) {
  EXPECT_EQ(lines_of("\n[\n  {\n    \"a\": 1\n  },\n  {}\n]\n[\n{},\n{}\n]"),
            (Texts{"3:{\n    \"a\": 1\n  }", "6:{}", "9:{}", "10:{}"}));
}

TEST(JsonLines, RefusesPrettyPrintedJsonTooLargeToHold) {
  const std::string array =
      "[\n" + repeated("  {\"a\": \"" + std::string(999, 'x') + "\"},\n", 1100);
  EXPECT_TRUE(fails_with(Fault::refused, "--format json", [&] { lines_of(array); }));
}

TEST(JsonLines, ABrokenLineNeverSwallowsItsNeighbours) {
  const Texts broken{"{", "[", "{\"a\":", "{\"a\":1,", "{\"a\":[", "{\"a\":\"x", "oops", "{\"a\""};
  for (const std::string& first : broken) {
    for (const std::string& second : broken) {
      EXPECT_EQ(lines_of(first + "\n{\"b\":1}\n  {\"b\":2}\n" + second + "\n  {\"b\":3}"),
                (Texts{"1:" + first, "2:{\"b\":1}", "3:{\"b\":2}", "4:" + second, "5:{\"b\":3}"}));
      EXPECT_EQ(lines_of(first + "\n" + second + "\n{\"b\":1}\n"),
                (Texts{"1:" + first, "2:" + second, "3:{\"b\":1}"}));
    }
  }
}

TEST(JsonLines, ARecordBetweenTwoFragmentsIsNotJoinedToThem) {
  EXPECT_EQ(lines_of("[\n{}\n  \"a\": 1,"), (Texts{"1:[", "2:{}", "3:\"a\": 1,"}));
}

TEST(JsonLines, AQuietSourceGetsItsAnswerUnlessARecordIsPlainlyUnfinished) {
  Cuts cuts;
  const RecordSink sink = collect_into(cuts);
  const auto splitter = make_splitter(Format::json_lines);
  splitter->feed("{}\n{\"a\":\n", sink);
  EXPECT_EQ(cuts.size(), 1U);
  EXPECT_TRUE(splitter->undecided());
  splitter->decide(sink);
  splitter->feed("{\n \"a\": 1\n", sink);
  EXPECT_FALSE(splitter->undecided());
  splitter->decide(sink);
  splitter->feed("}\n", sink);
  EXPECT_EQ(numbered(cuts), (Texts{"1:{}", "2:{\"a\":", "3:{\n \"a\": 1\n}"}));
}

}  // namespace
}  // namespace redtag::testing
