#include "platform/text.hpp"

#include <gtest/gtest.h>

#include "platform/clock.hpp"
#include "platform/sha256.hpp"

namespace redtag {
namespace {

TEST(Text, PrintableEscapesWhatATerminalWouldObey) {
  EXPECT_EQ(printable("a\x1b[2J\n\x7f"), "a\\x1b[2J\\x0a\\x7f");
  EXPECT_EQ(printable("\xc2\x9b"), "\\u009b");
  EXPECT_EQ(printable("\xff\xc3(\xe2\x82"), "\\xff\\xc3(\\xe2\\x82");
  EXPECT_EQ(printable("José 山田 🛩"), "José 山田 🛩");
}

TEST(Text, ShortenedCutsBetweenCharacters) {
  EXPECT_EQ(shortened("José", 4), "Jos…");
  EXPECT_EQ(shortened("José", 5), "José");
}

TEST(Text, CountsReadLikeEnglish) {
  EXPECT_EQ(counted(1, "entry", "entries"), "1 entry");
  EXPECT_EQ(counted(1234567, "record"), "1,234,567 records");
}

TEST(Text, DecodersRefuseWhatIsNotWhole) {
  EXPECT_EQ(from_hex("00fF"), std::string("\0\xff", 2));
  EXPECT_FALSE(from_hex("0g"));
  EXPECT_FALSE(from_hex("-1"));
  EXPECT_EQ(from_base64(to_base64("\xff\xfe")), "\xff\xfe");
  EXPECT_FALSE(from_base64("QUJDRA"));
}

TEST(Sha256, MatchesThePublishedVector) {
  EXPECT_EQ(Hash<struct Any>{sha256({"a", "bc"})}.hex(),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Time, SurvivesTheYear2038) {
  const Time time(Milliseconds(4'102'444'800'123));
  EXPECT_EQ(format_time(time), "2100-01-01T00:00:00.123Z");
  EXPECT_EQ(parse_time("2100-01-01T00:00:00.123Z"), time);
  EXPECT_FALSE(parse_time("2027-02-30T00:00:00.000Z"));
}

}  // namespace
}  // namespace redtag
