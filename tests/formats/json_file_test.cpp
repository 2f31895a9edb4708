#include <gtest/gtest.h>

#include <random>

#include "tests/formats/split.hpp"

namespace redtag::testing {
namespace {

Texts records_of(std::string_view input) { return numbered(split(Format::json, input)); }

TEST(JsonFile, IsOneRecordOrAnArrayOfThem) {
  EXPECT_EQ(records_of("\xEF\xBB\xBF\r\n{\r\n \"a\": 1\r\n}\r\n"), Texts{"2:{\r\n \"a\": 1\r\n}"});
  EXPECT_EQ(records_of("[ {\"a\": \"],\\\"\"} ,\r\n-1.5e+3,[null],\n\n\"\\u00e9\",0]"),
            (Texts{"1:{\"a\": \"],\\\"\"}", "2:-1.5e+3", "2:[null]", "4:\"\\u00e9\"", "4:0"}));
  EXPECT_EQ(records_of(" [ ] "), Texts{});
  EXPECT_EQ(records_of("\n"), Texts{});
}

TEST(JsonFile, LeavesWhatIsWrongInsideAnElementToTheRules) {
  const std::string deep = std::string(5000, '[') + std::string(5000, ']');
  const std::string large = '"' + std::string(kMaxRecordBytes, 'x') + '"';
  const Cuts cuts =
      split(Format::json, "[1e999,{\"a\":1,\"a\":\"\xFF\"}," + deep + "," + large + ",{}]");
  ASSERT_EQ(cuts.size(), 5U);
  EXPECT_EQ(cuts[2].payload, deep);
  EXPECT_EQ(cuts[3].oversize, oversize_of(large));
  EXPECT_EQ(cuts[4].payload, "{}");
}

TEST(JsonFile, IsOneRecordIfItDoesNotParse) {
  for (const std::string text :
       {"[{},\n{},\n{}", "[\n{}\n{}\n]", "[{},]", "[{\"a\":024},{}]", "[{}] x", "[1.]", "[tru]",
        "[\"\\x\"]", "[{]}", "{\n \"a\": 1\n}\nx", "{\n\"a\": 1\n\"b\": 2\n}", "no\njson", "24"}) {
    EXPECT_EQ(records_of("\xEF\xBB\xBF\n" + text + "\n"), Texts{"2:" + text});
  }
}

TEST(JsonFile, MayHoldSeveralRecordsAfterAll) {
  EXPECT_EQ(records_of("{}\n{\"a\":1}\n"), (Texts{"1:{}", "2:{\"a\":1}"}));
  EXPECT_EQ(records_of("{\"a\":\n{}\noops\n{}"), (Texts{"1:{\"a\":", "2:{}", "3:oops", "4:{}"}));
  EXPECT_EQ(records_of("{\n \"a\": 1\n}{\n \"a\": x\n}"),
            (Texts{"1:{\n \"a\": 1\n}", "3:{\n \"a\": x\n}"}));
}

// Array punctuation is framing too, when elements are taken out.
std::string without_framing(std::string text) {
  std::erase_if(text, [](char byte) {
    return std::string_view(" \t\r\n\xEF\xBB\xBF[],").find(byte) != std::string_view::npos;
  });
  return text;
}

TEST(Splitting, LosesNoByteHoweverTheInputIsChunked) {
  const Texts pieces{"{",   "}",   "[",  "]",    ",",   "\n",           "\n",      "\r\n",
                     "\r",  "  ",  "\"", "24",   "{}",  "\xEF\xBB\xBF", "\"a\": ", "{\"b\":1}\n",
                     "{\n", "}\n", "x",  "\xEF", "[\n", "  \"c\": 1\n"};
  std::seed_seq seed{2027};
  std::mt19937 random(seed);
  for (int round = 0; round < 3000; ++round) {
    std::string input;
    for (auto count = random() % 16; count > 0; --count) input += pieces[random() % pieces.size()];
    for (const Format format : {Format::json_lines, Format::json}) {
      const Cuts cuts = split(format, input);
      ASSERT_EQ(cuts, split(format, input, 1 + random() % 5)) << input;
      std::string all;
      for (const Cut& cut : cuts) {
        ASSERT_FALSE(cut.payload.empty()) << input;
        ASSERT_NE(input.find(cut.payload), std::string::npos) << input;
        all += cut.payload;
      }
      ASSERT_EQ(without_framing(all), without_framing(input)) << input;
    }
  }
}

}  // namespace
}  // namespace redtag::testing
