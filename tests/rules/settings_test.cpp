#include <simdjson.h>

#include "tests/rules/judged.hpp"

namespace redtag::testing {
namespace {

std::string order_rules(const std::string& settings) {
  return R"({"properties": {"order": {}, "reading": {}, "hours": {"type": "number"},
             "parts": {"items": {"properties": {"number": {"type": "string"}}}}},
             "x-redtag": {)" +
         settings + "}}";
}

TEST(Settings, NameTheLedgerFields) {
  const RuleSet rules = RuleSet::compile(order_rules(
      R"("ledger_key": ["order"], "part_numbers": ["parts.*.number"],
         "confidence": {"field": "reading", "floor": 60})"));
  EXPECT_EQ(rules.ledger_fields(), (LedgerFields{{"order"}, {"parts.*.number"}, {"reading"}}));
  EXPECT_EQ(rules.confidence_field(), "reading");
}

TEST(Settings, AMistakeIsRefusedByItsKey) {
  for (const auto& [settings, words] : std::vector<std::pair<std::string, std::string>>{
           {R"("ledgerkey": [])", "x-redtag.ledgerkey is not a known key"},
           {R"("ledger_key": [])", "x-redtag.ledger_key must name a field"},
           {R"("ledger_key": ["ordr"])", R"(x-redtag.ledger_key.0 names "ordr")"},
           {R"("ledger_key": ["parts.*.number"])", "cannot use *"},
           {R"("part_numbers": ["parts.number"])", "x-redtag.part_numbers.0"},
           {R"("coerce": {"order": ["lower"]})", "x-redtag.coerce.order.0 must be"},
           {R"("coerce": {"ordr": ["trim"]})", "x-redtag.coerce.ordr"},
           {R"("confidence": {"field": "reading"})", "x-redtag.confidence.floor is missing"},
           {R"("confidence": {"field": "hours", "floor": 1})", "holds an object"},
           {R"("skip": {"cover": {"properties": {"order": {"const": "COVER"}}}})",
            "add `required`"},
           {R"("skip": {"cover": {"requried": ["a"]}})", "#/x-redtag/skip/cover/requried"},
           {R"("lists": {"open": {"field": "order", "sha256": "ab"}})", "64 hex digits"},
       }) {
    EXPECT_TRUE(refused(order_rules(settings), words));
  }
  EXPECT_TRUE(refused(R"({"items": {"x-redtag": {"coerce": {}}}})", "#/items/x-redtag"));
}

TEST(Skipping, NamesTheKindOfPageAndNothingElse) {
  const RuleSet rules = RuleSet::compile(basic_with(R"("skip": {
    "cover_sheet": {"type": "object", "required": ["batch"], "maxProperties": 2},
    "blank_page": {"type": "object", "additionalProperties": {"enum": ["", null]}}})"));
  EXPECT_EQ(judged(rules, R"({"batch": 7})").skipped, "cover_sheet");
  EXPECT_EQ(broken(rules, R"({"batch": 7})"), Texts{});
  EXPECT_EQ(judged(rules, R"({"part_number": ""})").skipped, "blank_page");
  for (const std::string& record : Texts{card(), card("1"), "7", R"({"batch": 7, "batch": 8})"}) {
    EXPECT_EQ(judged(rules, record).skipped, "") << record;
  }
}

TEST(Confidence, BelowTheFloorIsItsOwnKindOfViolation) {
  const RuleSet rules =
      RuleSet::compile(order_rules(R"("confidence": {"field": "reading", "floor": 60})"));
  const std::string doubtful = R"({"reading": {"order": 59.9, "hours": 60, "parts": null})";
  EXPECT_EQ(broken(rules, doubtful + "}"), Texts{"order:low_confidence"});
  EXPECT_TRUE(judged(rules, doubtful + "}").low_confidence);

  const std::string also_wrong = doubtful + R"(, "hours": "x"})";
  EXPECT_EQ(broken(rules, also_wrong), (Texts{"hours:type", "order:low_confidence"}));
  EXPECT_FALSE(judged(rules, also_wrong).low_confidence);
  EXPECT_FALSE(judged(rules, "{}").low_confidence);
  EXPECT_EQ(broken(rules, R"({"reading": {"order": "12"}})"), Texts{"reading.order:type"});
  EXPECT_EQ(broken(rules, R"({"reading": 12})"), Texts{"reading:type"});
}

TEST(Coercion, IsOffUnlessAskedFor) {
  const Judgement judgement = judged(RuleSet::basic(), card(R"("N512DL")", "24", R"(" abc ")"));
  EXPECT_TRUE(judgement.valid());
  EXPECT_EQ(judgement.coerced, Texts{});
  EXPECT_EQ(judgement.coerced_json, "");
}

TEST(Coercion, ChangesOnlyWhatIsAllowedAndSaysWhere) {
  const RuleSet rules = RuleSet::compile(
      order_rules(R"("coerce": {"hours": ["trim", "number"], "parts.*.number": ["upper"]})"));
  const std::string rest =
      R"("x": [1.10, 1e2, "\u0061\"{", {"hours": "1"}],  "parts.*.number": "a"})";
  Document document;
  const Judgement judgement = rules.judge(
      R"({"parts": [{"number": "a-é "}, {"number": "b"}], "hours" : " 05.50", )" + rest, document);
  EXPECT_EQ(judgement.coerced, (Texts{"parts.*.number", "hours"}));
  EXPECT_EQ(judgement.coerced_json,
            R"({"parts": [{"number": "A-é "}, {"number": "B"}], "hours" : 5.50, )" + rest);
  EXPECT_EQ(double(document.root()["hours"]), 5.5);
  EXPECT_EQ(judged(rules, R"({"parts": [{"number": "\u0041"}], "hours": 1})").coerced, Texts{});
}

TEST(Coercion, NeverGuessesAtANumber) {
  const RuleSet rules = RuleSet::compile(order_rules(R"("coerce": {"hours": ["number"]})"));
  for (const std::string text : {"", " 1", "1,5", "1e3", "0x10", "2O", "1.", "٢",
                                 "12345678901234567890", "0.12345678901234567"}) {
    EXPECT_EQ(broken(rules, R"({"hours": ")" + text + "\"}"), Texts{"hours:type"}) << text;
  }
  EXPECT_EQ(judged(rules, R"({"hours": "00"})").coerced_json, R"({"hours": 0})");
}

TEST(Coercion, IsNotCountedForARecordThatStillFails) {
  const RuleSet rules = RuleSet::compile(basic_with(R"("coerce": {"ata_chapter": ["number"]})"));
  const Judgement judgement = judged(rules, card(R"("N512DL")", R"("240")"));
  EXPECT_FALSE(judgement.valid());
  EXPECT_EQ(judgement.coerced, Texts{});
}

}  // namespace
}  // namespace redtag::testing
