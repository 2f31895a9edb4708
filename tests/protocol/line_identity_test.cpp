#include "agent/protocol/line_identity.hpp"

#include <gtest/gtest.h>

#include <set>

namespace redtag {
namespace {

LineId id_of(std::string_view json, const LedgerFields& fields = {}) {
  LineIdentity identity;
  identity.compute(json, fields);
  return identity.id();
}

LineId id_of_part(std::string_view part) {
  return id_of(fmt::format(R"({{"part_number":"{}"}})", part));
}

TEST(LineIdentity, IgnoresKeyOrderSpacingAndEscapes) {
  EXPECT_EQ(id_of(R"({"a":1,"b":{"x":"é","y":[2.50]}})"),
            id_of(R"({ "b": {"y": [25e-1], "x": "\u00e9"}, "a": 1.0 })"));
}

TEST(LineIdentity, SortsKeysByTheirBytes) {
  LineIdentity identity;
  identity.compute(R"({"é":true,"zb":true,"":null,"za":false,"A":null})", {});
  using namespace std::string_view_literals;
  EXPECT_EQ(identity.normal_form(), "{s\0zs\1Azs\2zafs\2zbts\2ét}"sv);
}

TEST(LineIdentity, IgnoresHowAPartNumberIsSpeltExceptBetweenDigits) {
  EXPECT_EQ(id_of_part("BAC-27-DFR-12"), id_of_part("bac27 dfr12"));
  EXPECT_EQ(id_of_part("MS20470-4-12"), id_of_part("MS 20470 - 4 12"));
  EXPECT_NE(id_of_part("MS20470-4-12"), id_of_part("MS20470-41-2"));
  EXPECT_NE(id_of_part("MS20470-4-12"), id_of_part("MS20470412"));
  EXPECT_NE(id_of(R"({"work_order_id":"wo-1"})"), id_of(R"({"work_order_id":"WO1"})"));
}

TEST(LineIdentity, KeepsDifferentContentApart) {
  const std::vector<std::string_view> records{R"({"a":"1"})",
                                              R"({"a":1})",
                                              R"({"a":[1]})",
                                              R"({"a":[1,2]})",
                                              R"({"a":[12]})",
                                              R"({"a":[2,1]})",
                                              R"({"a":null})",
                                              R"({})",
                                              R"({"a":"bc"})",
                                              R"({"ab":"c"})",
                                              R"({"a":"b\u0000"})",
                                              R"({"a":"b"})",
                                              R"({"a":9007199254740993})",
                                              R"({"a":9007199254740992})"};
  std::set<LineId> ids;
  for (const std::string_view record : records) ids.insert(id_of(record));
  EXPECT_EQ(ids.size(), records.size());
}

TEST(LineIdentity, FollowsTheFieldsThatTheRulesName) {
  const LedgerFields fields{{"card.number", "tail"}, {"parts.*.number"}, {"confidence"}};
  const std::string_view record =
      R"({"card":{"number":7},"tail":"N1","parts":[{"number":"a-1"}],"confidence":1})";
  LineIdentity identity;
  identity.compute(record, fields);
  EXPECT_EQ(identity.ledger_key(), "7:N1");
  EXPECT_EQ(identity.id(),
            id_of(R"({"card":{"number":7},"tail":"N1","parts":[{"number":"A1"}]})", fields));
}

TEST(LineIdentity, HasTheNormalFormThatTheFormatFixes) {
  LineIdentity identity;
  identity.compute(R"({"part_number":"a-1","n":[24,true,null]})", {});
  EXPECT_EQ(identity.normal_form(),
            "{s\x01n[n24;tz]s\x0bpart_numbers\x02"
            "A1}");
}

}  // namespace
}  // namespace redtag
