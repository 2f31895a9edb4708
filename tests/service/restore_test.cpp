#include <csignal>

#include "tests/cli/expectations.hpp"
#include "tests/station/bench.hpp"
#include "tests/support/fleet.hpp"

namespace redtag::testing {
namespace {

// A history with a line, a closed entry, an open one that is not UTF-8, a halt and a held record.
std::string export_of_a_history(const StationProgram& station) {
  const auto verdicts = station.rows({"submit", "-"}, cards(1, 300, 100) + "{\xff");
  station.row({"redrive", verdicts[99]["quarantine_key"].text(), "-"}, card(100));
  station.row({"halt", "--reason", "test"});
  station.rows({"submit", "-"}, card(1000), 3);
  return station.run({"export"}).out;
}

void expect_same_history(const StationProgram& left, const StationProgram& right) {
  for (const Arguments& listing :
       {Arguments{"--json", "ledger"}, Arguments{"--json", "list", "--state", "all"}}) {
    EXPECT_NE(left.run(listing).out, "");
    EXPECT_EQ(left.run(listing).out, right.run(listing).out);
  }
  EXPECT_EQ(left.count("received"), right.count("received"));
  EXPECT_TRUE(right.row({"verify"})["ok"].flag_or());
}

TEST(Restore, BringsBackEverythingUnderANewJournal) {
  const StationProgram old;
  const StationProgram fresh;
  const Json restored = fresh.row({"restore", "-"}, export_of_a_history(old));
  expect_same_history(old, fresh);
  EXPECT_EQ(restored["parent"].text(), old.row({"status"})["journal"].text());
  EXPECT_NE(restored["journal"].text(), restored["parent"].text());
  EXPECT_EQ(fresh.row({"status"})["journal"].text(), restored["journal"].text());

  EXPECT_EQ(fresh.run({"gate"}).status, 3);
  EXPECT_EQ(fresh.row({"resume", "--reason", "test"})["judged"]["accepted"].number(), 1U);
  EXPECT_EQ(fresh.row({"submit", "-"}, card(1))["verdict"].text(), "duplicate");
  EXPECT_EQ(fresh.row({"submit", "-"}, "{\xff")["seen_count"].number(), 2U);
}

TEST(Restore, TheHubCountsNothingTwice) {
  Fleet fleet;
  FleetStation& station = fleet.enroll("bay-1");
  station.start();
  station.rows({"submit", "-"}, cards(1, 100, 100));
  ASSERT_TRUE(Fleet::drained(station));
  station.stop(SIGTERM);
  station.rows({"submit", "-"}, card(101));
  const std::string file = station.run({"export"}).out;

  remove_all(station.data());
  station.row({"restore", "-"}, file);
  station.start();
  station.rows({"submit", "-"}, card(102));
  ASSERT_TRUE(Fleet::drained(station));
  EXPECT_EQ(fleet.rows({"ledger"}).size(), 101U);
  EXPECT_EQ(fleet.rows({"list"}).at(0)["seen_count"].number(), 1U);
  EXPECT_TRUE(mentions(station.run({"doctor"}).out, "it has acked every event"));
}

TEST(Restore, NeverReplacesAStore) {
  StationProgram station;
  const std::string file = export_of_a_history(station);
  const std::uint64_t sequence = station.count("sequence");
  EXPECT_TRUE(ends_with(station.run({"restore", "-"}, file), 1, "has a store already"));
  station.start();
  EXPECT_TRUE(ends_with(station.run({"restore", "-"}, file), 1, "stop it first"));
  EXPECT_EQ(station.count("sequence"), sequence);
}

TEST(Restore, LeavesNoStoreWhenTheFileIsBad) {
  const std::string file = export_of_a_history(StationProgram());
  std::string flipped = file;
  flipped[file.size() / 2] ^= 1;
  const StationProgram fresh;
  for (const std::string& bad : {file.substr(0, file.size() - 1), flipped, file + "x", card(1)}) {
    EXPECT_TRUE(ends_with(fresh.run({"restore", "-"}, bad), 1, "cannot restore"));
    EXPECT_TRUE(fresh.row({"status"})["no_store"].flag_or());
    EXPECT_FALSE(exists(fresh.data() / "rebuilding"));
  }
  fresh.folder().write("data/rebuilding/data.mdb", "left by a restore that was killed");
  EXPECT_EQ(fresh.row({"restore", "-"}, file)["received"].number(), 302U);
}

// The export of a station under part145 that has freed the start of its journal.
class RestoreAfterFreeing : public ::testing::Test {
 protected:
  static constexpr std::string_view kConfig = R"({"rules": "part145"})";

  void SetUp() override {
    Bench bench;
    bench.config.rules = load_rules("part145", {});
    bench.config.quota_bytes = 256 * 1024;
    bench.restart();
    for (std::uint64_t next = 1; bench.station().scanning(); next += 500) {
      bench.submit(cards(next, 500, 250));
    }
    bench.ack_all();
    while (bench.station().continue_work()) {
    }
    ASSERT_GT(bench.count("anchor"), 0U);
    std::filesystem::copy(bench.config.data, old_.data());
    file_ = old_.run({"export"}).out;
  }

  StationProgram old_{kConfig};
  std::string file_;
};

TEST_F(RestoreAfterFreeing, TakesTheRulesFromTheConfiguration) {
  const StationProgram fresh(kConfig);
  EXPECT_FALSE(fresh.row({"restore", "-"}, file_)["lost_rules"]);
  EXPECT_EQ(fresh.run({"ledger"}).out, old_.run({"ledger"}).out);
  EXPECT_EQ(fresh.rows({"list"}).size(), old_.count("open_entries"));
  EXPECT_EQ(fresh.count("unsynced"), fresh.count("sequence") - fresh.count("anchor"));
  EXPECT_EQ(fresh.row({"submit", "-"}, card(0, 5))["verdict"].text(), "accepted");
  EXPECT_TRUE(fresh.row({"verify"})["ok"].flag_or());
}

TEST_F(RestoreAfterFreeing, HaltsRatherThanJudgeByOtherRules) {
  const StationProgram fresh;
  EXPECT_EQ(fresh.row({"restore", "-"}, file_)["lost_rules"].text(),
            old_.row({"status"})["rules"].text());
  EXPECT_EQ(fresh.row({"submit", "-"}, card(0, 5), 3)["verdict"].text(), "held");
  fresh.configure(kConfig);
  EXPECT_EQ(fresh.row({"resume", "--reason", "test"})["judged"]["accepted"].number(), 1U);
}

// In the armhf build, this goes from 32 bits to 64 and back.
TEST(Restore, MovesAHistoryBetweenArchitectures) {
  const auto native = native_redtag();
  if (!native) GTEST_SKIP() << "this needs a cross build, and the native build beside it";
  const StationProgram first;
  const StationProgram last;
  const Scratch between;
  const auto run_native = [&](const char* command, std::string_view input) {
    const Finished finished = run({*native, "--config", first.folder() / "redtag.json", "--data",
                                   between.path(), command, "-"},
                                  input);
    EXPECT_EQ(finished.status, 0) << finished;
    return finished.out;
  };
  run_native("restore", export_of_a_history(first));
  last.row({"restore", "-"}, run_native("export", ""));
  expect_same_history(first, last);
}

}  // namespace
}  // namespace redtag::testing
