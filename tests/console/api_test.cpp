#include <future>

#include "platform/json_writer.hpp"
#include "tests/console/caller.hpp"

namespace redtag::testing {
namespace {

using ::testing::HasSubstr;
using Api = ConsoleTest;

Json first_entry(const Caller& caller) {
  const Json listed = caller.get("entries")["entries"].elements().at(0);
  return caller.get("entries/" + listed["quarantine_key"].text());
}

Reply decide(const Caller& caller, const Json& entry, std::string_view action,
             std::string_view reason, const std::vector<std::string>& records = {}) {
  return caller.post(fmt::format("entries/{}/{}", entry["quarantine_key"].text(), action),
                     json_object([&](JsonWriter& json) {
                       json.text("version", entry["version"].text()).text("reason", reason);
                       if (!records.empty()) json.texts("records", records);
                     }));
}

TEST_F(Api, OfTwoPeopleOnOneEntryOnlyOneDecides) {
  FleetStation& station = station_with(bad_card(1));
  const Caller ann = signed_in("ann", "engineer");
  const Caller bo = signed_in("bo", "engineer");
  const Json entry = first_entry(ann);
  station.rows({"submit", "-"}, bad_card(1));
  ASSERT_TRUE(Fleet::drained(station));

  auto anns = std::async([&] { return decide(ann, entry, "correct", "", {card(1, 24)}); });
  const Reply bos = decide(bo, entry, "correct", "", {card(1, 40)});
  const bool bo_won = bos.status == 200;
  const Reply other = anns.get();
  EXPECT_EQ((bo_won ? bos : other).json()["outcome"].text(), "committed");
  EXPECT_EQ((bo_won ? other : bos).json()["code"].text(), "stale");
  EXPECT_EQ(decide(ann, entry, "dismiss", "rescanned").json()["code"].text(), "stale");

  const std::vector<Json> lines = fleet.rows({"ledger"});
  ASSERT_EQ(lines.size(), 1U);
  EXPECT_EQ(lines[0]["record"]["ata_chapter"].number(), bo_won ? 40U : 24U);
  EXPECT_FALSE(lines[0]["override"]);
  EXPECT_EQ(fleet.rows({"trail"}).back()["by"].text(), bo_won ? "bo" : "ann");
  EXPECT_TRUE(eventually([&] { return station.count("open_entries") == 0; }));
}

TEST_F(Api, ACheckWritesNothingAndAFailedCorrectionCounts) {
  station_with(bad_card(1));
  const Caller ann = signed_in("ann", "engineer");
  const Json entry = first_entry(ann);
  const std::string check = fmt::format("entries/{}/check", entry["quarantine_key"].text());
  EXPECT_THAT(ann.post(check, R"({"records": ["{"]})").body, HasSubstr("not_json"));
  EXPECT_EQ(first_entry(ann)["version"].text(), entry["version"].text());
  EXPECT_EQ(decide(ann, entry, "correct", "", {card(1), bad_card(2)}).status, 422);
  EXPECT_EQ(first_entry(ann)["failed_corrections"].number(), 1U);
  EXPECT_THAT(decide(ann, first_entry(ann), "dismiss", " ").body, HasSubstr("give a reason"));
  EXPECT_TRUE(fleet.rows({"ledger"}).empty());
}

TEST_F(Api, AnOverrideIsMarkedInTheLedgerAndItsFeed) {
  const std::string twice = card(3).insert(1, R"("ata_chapter": 25, )");
  FleetStation& station =
      station_with(fmt::format("{}\n{}\n{}\n{{}}\nsmudge\n", card(1, 5), card(2, 5), twice));
  const Caller ann = signed_in("ann", "engineer");
  EXPECT_EQ(decide(ann, first_entry(ann), "accept", "").status, 400);
  EXPECT_TRUE(
      decide(ann, first_entry(ann), "accept", "an inspection").json()["override"].flag_or());
  const Arguments accept{"accept", first_entry(ann)["quarantine_key"].text(), "--reason", "it too"};
  EXPECT_EQ(fleet.rows(accept).at(0)["outcome"].text(), "committed");
  EXPECT_EQ(fleet.rows(accept).at(0)["outcome"].text(), "already_committed");
  for (const Json& unfit : fleet.rows({"list"})) {
    EXPECT_THAT(fleet.run({"accept", unfit["quarantine_key"].text(), "--reason", "r"}).err,
                HasSubstr("correct this one or dismiss it"));
  }

  EXPECT_EQ(ann.post("lines/2/recall", R"({"reason": "not ours"})").status, 200);
  const std::vector<Json> feed = fleet.rows({"ledger", "--after", "0"});
  ASSERT_EQ(feed.size(), 3U);
  for (const Json& row : feed) EXPECT_TRUE(row["override"].flag_or()) << row.print();
  EXPECT_THAT(fleet.run({"ledger"}).out, HasSubstr("(override) WO-1:N512DL"));
  EXPECT_TRUE(eventually([&] { return station.count("open_entries") == 3; }));
  fleet.rows({"verify"});
}

TEST_F(Api, ABulkRedriveFilesWhatItsPreviewSaid) {
  station_with(card(1, 5) + "\n" + bad_card(2));
  fleet.rows(
      {"rules", "push", source_root() / "config/rules/part145.json", "--all", "--wait", "60"});
  const Caller ann = signed_in("ann", "engineer");
  for (const bool dry_run : {true, false}) {
    const Json reply = ann.post("redrive", fmt::format(R"({{"dry_run": {}}})", dry_run)).json();
    EXPECT_EQ(reply["tried"].number(), 2U);
    EXPECT_EQ(reply["passed"].number(), 1U);
    EXPECT_EQ(ann.get("causes")["total"].number(), dry_run ? 2U : 1U);
  }
}

TEST_F(Api, AResumeLiftsOnlyTheHaltThatWasSeen) {
  FleetStation& station = station_with(cards(1, 22, 1));
  const Caller ann = signed_in("ann", "engineer");
  const auto resume = [&](const std::string& halt) {
    return ann.post("stations/hangar-1/resume",
                    fmt::format(R"({{"halt_id": "{}", "reason": "cleaned"}})", halt));
  };
  const Json halted = ann.get("fleet")["stations"].elements().at(0);
  EXPECT_EQ(halted["held"].number(), 1U);
  EXPECT_EQ(resume("an-older-one").json()["code"].text(), "stale");
  const Json queued = resume(halted["halt"]["id"].text()).json();
  EXPECT_EQ(queued["issuer"].text(), "ann");
  EXPECT_TRUE(eventually([&] {
    return ann.get(fmt::format("commands/{}", queued["id"].number()))["state"].text() == "done";
  }));
  EXPECT_EQ(station.row({"status"})["state"].text(), "scanning");
}

TEST_F(Api, ItServesAlertsMetricsAndAudits) {
  station_with(cards(1, 21, 1));
  const Caller vic = signed_in("vic", "viewer");
  EXPECT_EQ(vic.get("alerts")["alerts"].elements().at(0)["kind"].text(), "station_halted");
  EXPECT_THAT(vic.call("GET", "/metrics").body, HasSubstr("station_halted"));
  EXPECT_THAT(vic.call("GET", "audit?work_order=WO-7&format=csv").body, HasSubstr("ata_chapter"));
  EXPECT_THAT(vic.call("GET", "audit?tail=N1%22X&format=report").head,
              HasSubstr(R"(filename="audit-N1X.txt")"));
  EXPECT_EQ(vic.call("GET", "audit?format=report").status, 400);
  const Reply bundle = vic.call("GET", "audit?tail=N512DL&format=bundle");
  const Path saved = fleet.scratch().write("audit.tar", bundle.body);
  EXPECT_EQ(fleet.rows({"verify", saved}).at(0)["by"].text(), "vic");
}

TEST_F(Api, APageIsShownOnlyIfItIsPlainPixels) {
  FleetStation& station = station_with("");
  const Caller ann = signed_in("ann", "viewer");
  const std::map<std::string, std::string> types{
      {"\x89PNG\r\n\x1a\n<script>", "image/png"},
      {"<svg xmlns='http://www.w3.org/2000/svg'><script/></svg>", "application/octet-stream"}};
  for (const auto& kind : types) {
    const std::string key =
        station
            .row({"submit", "--page", station.folder().write("page.png", kind.first), "-"},
                 bad_card(1))["quarantine_key"]
            .text();
    const std::string path = "pages/" + to_hex({sha256({kind.first}).data(), Digest{}.size()});
    ASSERT_TRUE(Fleet::drained(station));
    ASSERT_TRUE(eventually([&] { return ann.call("GET", path).status == 200; }));
    const Reply page = ann.call("GET", path);
    EXPECT_EQ(page.body, kind.first);
    EXPECT_THAT(page.head, ::testing::AllOf(HasSubstr("Content-Type: " + kind.second),
                                            HasSubstr("nosniff"), HasSubstr("sandbox")));
    EXPECT_EQ(ann.get("entries/" + key)["page_image"].text(),
              kind.second == "image/png" ? "inline" : "download");
    EXPECT_EQ(ann.call("GET", "entries/" + key + "/payload").body, bad_card(1));
  }
}

}  // namespace
}  // namespace redtag::testing
