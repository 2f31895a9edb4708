#include <csignal>

#include "tests/cli/expectations.hpp"

namespace redtag::testing {
namespace {

// Every command must behave the same in its own process and through a running agent.
class Story : public ::testing::TestWithParam<bool> {
 protected:
  void begin(std::string_view config = "{}") {
    station_.configure(config);
    if (GetParam()) station_.start();
  }

  void restart() {
    if (!GetParam()) return;
    station_.stop(SIGKILL);
    station_.start();
  }

  void TearDown() override {
    if (station_.running()) {
      EXPECT_EQ(station_.stop(SIGTERM).status, 0);
    }
  }

  StationProgram station_;
};

TEST_P(Story, QuarantineSightingCorrectionAndReplay) {
  begin();
  const Json first = station_.row({"submit", "-"}, bad_card(8841));
  EXPECT_EQ(first["verdict"].text(), "quarantined");
  EXPECT_EQ(first["error_locations"].texts(), std::vector<std::string>{"ata_chapter"});
  const std::string key = first["quarantine_key"].text();
  EXPECT_EQ(key, Hash<struct Key>{sha256({bad_card(8841), std::string(64, '0')})}.hex());
  EXPECT_EQ(station_.row({"submit", "-"}, bad_card(8841))["seen_count"].number(), 2U);

  EXPECT_EQ(station_.row({"redrive", key, "-"}, card(8841, 7), 1)["outcome"].text(), "invalid");
  const Json fixed = station_.row({"redrive", key.substr(0, 8), "-", "--by", "ana"}, card(8841));
  EXPECT_EQ(fixed["outcome"].text(), "committed");
  EXPECT_EQ(fixed["ledger_key"].text(), "WO-8841:N512DL");

  const std::string store = read_file(station_.data() / "data.mdb", 1U << 24U);
  EXPECT_EQ(station_.row({"redrive", key, "-"}, card(8841))["outcome"].text(), "already_committed");
  EXPECT_TRUE(store == read_file(station_.data() / "data.mdb", 1U << 24U));
  EXPECT_TRUE(ends_with(station_.run({"redrive", key, "-"}, card(8841, 25)), 1, "closed"));

  EXPECT_EQ(station_.run({"show", key, "--raw"}).out, bad_card(8841));
  EXPECT_EQ(station_.row({"ledger"})["record"]["ata_chapter"].number(), 24U);
  EXPECT_TRUE(station_.rows({"list"}).empty());
  EXPECT_EQ(station_.row({"list", "--state", "all"})["state"].text(), "redriven");
}

TEST_P(Story, AFloodHaltsUntilAPersonResumes) {
  begin();
  const auto verdicts = station_.rows({"submit", "-"}, cards(1, 50, 1), 3);
  EXPECT_EQ(verdicts.at(20)["verdict"].text(), "quarantined");
  EXPECT_EQ(verdicts.at(21)["verdict"].text(), "held");
  restart();
  EXPECT_EQ(station_.row({"gate"}, "", 3)["halt"]["cause"].text(),
            "ata_chapter: above 100, in 21 of the last 21 records");
  EXPECT_FALSE(station_.row({"halt", "--reason", "again"})["changed"].flag_or());

  EXPECT_TRUE(ends_with(station_.run({"resume"}), 2, "--reason"));
  EXPECT_TRUE(ends_with(station_.run({"resume", "--reason", " "}), 2, "must say why"));
  EXPECT_EQ(station_.row({"resume", "--reason", "cleaned"}, "", 3)["held"].number(), 8U);
  EXPECT_EQ(
      station_.row({"resume", "--reason", "old logbooks", "--ignore-rate", "40"})["held"].number(),
      0U);
  station_.rows({"submit", "-"}, cards(100, 32 + 20, 1));
  station_.rows({"submit", "-"}, bad_card(200), 3);
  EXPECT_TRUE(mentions(run({"zstd", "-d"}, station_.run({"export"}).out).out,
                       R"("reason":"old logbooks","ignore_rate":40)"));
}

TEST_P(Story, RealDefectReports) {
  const auto reports = outside_data("faa-sdr.jsonl");
  if (!reports) GTEST_SKIP() << "the FAA reports are not here";
  begin();
  const auto verdicts = station_.rows({"submit", *reports}, "", 3);
  ASSERT_EQ(verdicts.size(), 9360U);
  EXPECT_EQ(verdicts[306]["verdict"].text(), "quarantined");
  EXPECT_EQ(verdicts[307]["verdict"].text(), "held");
  restart();
  EXPECT_EQ(station_.run({"gate"}).status, 3);
  EXPECT_EQ(station_.count("held"), 9053U);
  EXPECT_EQ(station_.row({"check", "--summary", *reports}, "", 1)["halts_at_line"].number(), 307U);

  StationProgram lenient(kNeverHalt);
  EXPECT_EQ(lenient.run({"submit", "--quiet", *reports}).out, "");
  EXPECT_EQ(lenient.count("accepted"), 3243U);
  EXPECT_EQ(lenient.count("quarantined"), 6117U);
}

TEST_P(Story, TheQueueFiltersAndGroups) {
  begin();
  station_.rows({"submit", "--job", "box-1", "-"}, cards(1, 3, 1));
  station_.rows({"submit", "--job", "box-2", "-"}, card(4, 24, "") + "\n" + card(5, 240, ""));
  EXPECT_EQ(station_.rows({"list", "--field", "ata_chapter"}).size(), 4U);
  EXPECT_EQ(station_.rows({"list", "--job", "box-2"}).size(), 2U);
  EXPECT_EQ(station_.rows({"list", "--text", "wo-5"}).size(), 1U);
  EXPECT_TRUE(ends_with(station_.run({"list", "--state", "closed"}), 2, "must be open"));
  const auto groups = station_.rows({"list", "--group"});
  ASSERT_EQ(groups.size(), 2U);
  EXPECT_EQ(groups[0]["location"].text(), "ata_chapter");
  EXPECT_EQ(groups[1]["entries"].number(), 2U);
}

TEST_P(Story, APageMakesItsOwnEntryAndItsRepeatsAreRetries) {
  begin();
  const Path image = station_.folder().write("page.png", "pixels");
  const std::string page = Hash<struct Page>{sha256({"pixels"})}.hex();
  station_.row({"submit", "-"}, bad_card(1));
  std::string repeats;
  for (int count = 0; count < 30; ++count) repeats += bad_card(1) + "\n";
  station_.rows({"submit", "--page", image, "-"}, repeats);
  EXPECT_EQ(station_.row({"submit", "--page-hash", page, "-"}, bad_card(1))["seen_count"].number(),
            31U);
  const Json entry = station_.row({"list", "--state", "escalated"});
  EXPECT_EQ(entry["source_page_hash"].text(), page);
  EXPECT_TRUE(ends_with(station_.run({"submit", "--page-hash", "abc", "-"}, card(1)), 2, "64 hex"));
}

TEST_P(Story, EachLineIsAnsweredAsItArrives) {
  begin();
  Process submit(station_.command({"submit", "--json", "-"}));
  for (const std::string& line : {card(1), std::string(R"({"cut":)"), bad_card(2)}) {
    submit.write(line + "\n");
    ASSERT_TRUE(submit.read_line()) << line;
  }
  EXPECT_EQ(station_.count("received"), 3U);
  EXPECT_EQ(submit.wait().status, 0);
}

TEST_P(Story, AnExportVerifiesWithNoStoreAndShowsAnyChange) {
  begin();
  for (std::uint64_t first = 1; first < 30; first += 10)
    station_.rows({"submit", "-"}, cards(first, 10, 5));
  const Path file = station_.folder() / "journal.redtag";
  const Json exported = station_.row({"export", file});
  EXPECT_EQ(exported["hash"].text(), station_.row({"verify"})["hash"].text());

  const StationProgram elsewhere;
  EXPECT_EQ(elsewhere.row({"verify", file})["received"].number(), 30U);
  const std::string bytes = read_file(file, 1U << 20U);
  for (std::size_t at = 5; at < bytes.size(); at += bytes.size() / 7) {
    std::string changed = bytes;
    changed[at] ^= 4;
    EXPECT_EQ(elsewhere.run({"verify", elsewhere.folder().write("changed", changed)}).status, 1)
        << at;
    EXPECT_EQ(
        elsewhere.run({"verify", elsewhere.folder().write("cut", bytes.substr(0, at))}).status, 1);
  }
  EXPECT_FALSE(exists(elsewhere.data()));
  EXPECT_TRUE(
      ends_with(station_.run({"export", station_.folder() / "redtag.json"}), 1, "not an export"));
}

INSTANTIATE_TEST_SUITE_P(Doors, Story, ::testing::Bool(),
                         [](const auto& door) { return door.param ? "Agent" : "Alone"; });

}  // namespace
}  // namespace redtag::testing
