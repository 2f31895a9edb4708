#include "platform/json.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "platform/json_writer.hpp"
#include "platform/text.hpp"
#include "tests/support/fails_with.hpp"

namespace redtag {
namespace {

using testing::fails_with;

TEST(Json, ComplaintsNameThePath) {
  const Json json = Json::parse(R"({"halt": {"window": 1.5, "Rate": 1}})", Fault::usage);
  EXPECT_TRUE(fails_with(Fault::usage, "halt.window must be a whole number",
                         [&] { json["halt"]["window"].number(); }));
  EXPECT_TRUE(fails_with(Fault::usage, "halt.Rate is not a known key", [&] {
    json["halt"].allow_only({"window", "rate"});
  }));
  EXPECT_TRUE(fails_with(Fault::usage, "a.b is missing", [&] { json["a"]["b"].text(); }));
}

TEST(Json, RefusesTrailingTextAndRepeatedKeys) {
  EXPECT_TRUE(fails_with(Fault::malformed, "line 2", [] { Json::parse("{}\nx"); }));
  EXPECT_TRUE(fails_with(Fault::malformed, "a is given twice",
                         [] { Json::parse(R"({"a":1,"a":2})").allow_only({"a"}); }));
}

TEST(Json, ANulDoesNotCutTextShort) {
  EXPECT_EQ(Json::parse(R"("a\u0000b\\u0000")").text(), "a\\x00b\\u0000");
}

TEST(JsonWriter, AnyBytesComeBackExactly) {
  // Text is examined a word at a time, so each byte is tried in each place, among each neighbour.
  for (const std::string_view filler : {"a", "\"", "\\", "#", "é", "\n"}) {
    for (std::string before; before.size() < 18; before += filler) {
      for (int byte = 0; byte < 256; ++byte) {
        const std::string bytes = before + static_cast<char>(byte) + std::string(filler);
        const std::string json = json_object([&](JsonWriter& out) { out.bytes("payload", bytes); });
        ASSERT_EQ(Json::parse(json).bytes("payload"), bytes) << json;
        ASSERT_TRUE(is_utf8(json));
        ASSERT_TRUE(std::ranges::none_of(json, [](unsigned char c) { return c < 0x20; }));
      }
    }
  }
}

TEST(JsonWriter, NestsAndStaysOnOneLine) {
  const std::string json = json_object([](JsonWriter& out) {
    out.array("a").number({}, 1).object().end_object().end_array().raw("b", "[\n]");
    out.foreign_key("\"").flag({}, true);
  });
  EXPECT_EQ(json, R"({"a":[1,{}],"b":[ ],"\"":true})");
}

}  // namespace
}  // namespace redtag
