#include "tests/scanner/site.hpp"

namespace redtag::testing {
namespace {

class SiteRulesTest : public Site {
 protected:
  // mro-basic with these members under x-redtag.
  void use_settings(std::string_view settings, std::string_view config = "") const {
    write("rules.json", fmt::format(R"({{"type": "object", "x-redtag": {{{}}}, "properties": {{
        "aircraft_registration": {{"type": "string"}}, "part_number": {{"type": "string"}},
        "work_order_id": {{"type": "string"}}, "confidence": {{}}, "ata_chapter": {{"type": "integer"}}}}}})",
                                    settings));
    station.configure(fmt::format(R"({{{} "rules": "rules.json"}})", config));
  }
  std::string use_fleet_list() const {
    const std::string csv = write("fleet.csv", "Type;Tail\r\nB757;N512DL\r\nA320;N908AN\r\n");
    std::string hash = station.row({"lists", "add", csv, "--column", "Tail"})["sha256"].text();
    use_settings(fmt::format(
        R"("lists": {{"fleet": {{"field": "aircraft_registration", "sha256": "{}"}}}})", hash));
    return hash;
  }
};

TEST_F(SiteRulesTest, AListJudgesThroughEveryDoor) {
  use_fleet_list();
  const std::string csv = write("index.csv",
                                "aircraft_registration,ata_chapter,part_number,work_order_"
                                "id\nN512DL,24,P1,W1\nN513DL,24,P1,W1\n");
  EXPECT_FALSE(
      station.rows({"check", "--rules", at("rules.json"), csv}, "", 1).at(1)["valid"].flag_or());
  for (const bool with_agent : {false, true}) {
    if (with_agent) station.start();
    const std::vector<Json> verdicts = station.rows({"submit", csv});
    EXPECT_TRUE(verdicts.at(0)["ledger_key"]);
    EXPECT_EQ(verdicts.at(1)["errors"].elements().at(0)["code"].text(), "not_listed");
  }
}

TEST_F(SiteRulesTest, AMissingListCanBeAddedAlthoughTheRulesNeedIt) {
  const std::string hash = use_fleet_list();
  remove(at("data/lists") / hash);
  EXPECT_THAT(station.run({"submit", "-"}, card(1)).err, HasSubstr(hash + " is not here"));
  use_fleet_list();
  EXPECT_EQ(station.row({"submit", "-"}, card(1))["verdict"].text(), "accepted");
}

TEST_F(SiteRulesTest, OnlyJudgingReadsAListAndADamagedOneJudgesNothing) {
  const std::string list = "data/lists/" + use_fleet_list();
  station.row({"submit", "-"}, card(1));
  const std::string sound = text(list);
  write(list, sound + "ZZZ\n");
  EXPECT_EQ(station.run({"gate"}).status, 0);
  EXPECT_THAT(station.run({"submit", "-"}, card(2)).err, HasSubstr("does not have that hash"));
  EXPECT_EQ(station.count("received"), 1U);

  use_fleet_list();
  station.row({"verify"});
  EXPECT_EQ(station.row({"submit", "-"}, card(2))["verdict"].text(), "accepted");
}

TEST_F(SiteRulesTest, OnlyTheAgentFreesAListAndOnlyAtTheSecondChangeThatDoesNotNeedIt) {
  const std::string list = "data/lists/" + use_fleet_list();
  const auto change_rules = [&](int floor) {
    use_settings(fmt::format(R"("confidence": {{"floor": {}}})", floor));
  };
  for (const int floor : {1, 2, 3}) {
    change_rules(floor);
    station.row({"submit", "-"}, card(1));
  }
  for (int start = 0; start < 2; ++start) {
    station.start();
    station.stop(SIGTERM);
  }
  EXPECT_TRUE(has(list));
  station.start();
  change_rules(4);
  station.agent().signal(SIGHUP);
  EXPECT_TRUE(eventually([&] { return !has(list); }));
}

TEST_F(SiteRulesTest, CoercionsAreCountedAndTheirRateHalts) {
  use_settings(R"("coerce": {"ata_chapter": ["number"]})",
               R"("halt": {"window": 10, "coercion_threshold": 0.2},)");
  for (int order = 1; order <= 3; ++order) {
    const std::string record =
        fmt::format(R"({{"work_order_id": "{}", "ata_chapter": "24"}})", order);
    EXPECT_THAT(station.row({"submit", "-"}, record, order < 3 ? 0 : 3)["coerced"].texts(),
                ElementsAre("ata_chapter"));
  }
  const Json status = station.row({"status"});
  EXPECT_EQ(status["coercions_by_field"]["ata_chapter"].number(), 3U);
  EXPECT_THAT(status["halt"]["cause"].text(), HasSubstr("ata_chapter"));
  EXPECT_EQ(station.rows({"ledger"}).at(0)["record"]["ata_chapter"].number(), 24U);
}

TEST_F(SiteRulesTest, LowConfidenceHasItsOwnCounterAndRate) {
  use_settings(R"("confidence": {"field": "confidence", "floor": 65})",
               R"("halt": {"window": 10, "threshold": 0, "low_confidence_threshold": 0.2},)");
  for (int order = 1; order <= 3; ++order) {
    const std::string record =
        fmt::format(R"({{"work_order_id": "{}", "confidence": {{"work_order_id": 40}}}})", order);
    EXPECT_EQ(station.row({"submit", "-"}, record, order < 3 ? 0 : 3)["verdict"].text(),
              "quarantined");
  }
  EXPECT_EQ(station.count("low_confidence"), 3U);
  EXPECT_THAT(station.row({"status"})["halt"]["cause"].text(), HasSubstr("confidence"));
}

TEST_F(SiteRulesTest, ACoverSheetIsJournalledAndOnItsReceiptButIsNoViolation) {
  use_settings(
      R"("skip": {"cover_sheet": {"type": "object", "required": ["batch"]}})",
      R"("halt": {"threshold": 0}, "hot_folders": [{"path": "in", "settle_seconds": 0.05}],)");
  write("in/box.jsonl", "{\"batch\": 12}\n" + cards(1, 1));
  station.start();
  ASSERT_TRUE(appears("in/done/box.jsonl.receipt"));
  EXPECT_EQ(Json::parse(text("in/done/box.jsonl.receipt"))["skipped"].number(), 1U);
  EXPECT_EQ(station.row({"verify"})["skipped"].number(), 1U);
  EXPECT_EQ(station.count("received"), 1U);
  EXPECT_EQ(text("data/gate"), "scan\n");
}

}  // namespace
}  // namespace redtag::testing
