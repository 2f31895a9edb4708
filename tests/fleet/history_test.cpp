#include "tests/fleet/fleet_test.hpp"
#include "tests/support/relay.hpp"

namespace redtag::testing {
namespace {

void copy_folder(const Path& from, const Path& to) {
  std::filesystem::remove_all(to);
  std::filesystem::copy(from, to, std::filesystem::copy_options::recursive);
}

class RestoredHub : public ::testing::Test {
 protected:
  // Syncs a little, backs the hub up, syncs `later`, and restores the backup.
  void lose(const std::vector<std::string>& later) {
    station_.start();
    feed(station_, cards(1, 100, 50));
    ASSERT_TRUE(Fleet::drained(station_));
    fleet_.stop_hub(SIGTERM);
    copy_folder(fleet_.hub_folder(), fleet_.scratch() / "backup");
    fleet_.start_hub();
    for (const std::string& lines : later) {
      feed(station_, lines);
      ASSERT_TRUE(Fleet::drained(station_));
    }
    fleet_.stop_hub(SIGTERM);
    copy_folder(fleet_.scratch() / "backup", fleet_.hub_folder());
    fleet_.start_hub();
    ASSERT_TRUE(eventually(
        [&] { return fleet_.view_of("s1")["synced"].number() == station_.count("sequence"); }));
  }

  Fleet fleet_;
  FleetStation& station_ = fleet_.enroll("s1", R"("store": {"max_mb": 1},)");
};

TEST_F(RestoredHub, GetsTheDifferenceAgain) {
  lose({cards(50, 300, 50)});
  expect_hub_equals(fleet_, {&station_});
  EXPECT_TRUE(fleet_.view_of("s1")["gaps"].elements().empty());
}

TEST_F(RestoredHub, ReportsWhatTheStationHasFreedAsAGapAndGetsItsOpenEntries) {
  lose({bad_card(777) + "\n" + bad_card(777) + "\n" + dense_cards(10'000, 6000),
        dense_cards(20'000, 6000), dense_cards(30'000, 3000)});
  const auto gaps = fleet_.view_of("s1")["gaps"].elements();
  ASSERT_EQ(gaps.size(), 1U);
  EXPECT_EQ(gaps[0]["first"].number(), 104U);
  EXPECT_LE(gaps[0]["last"].number(), station_.count("anchor"));
  const auto entries = fleet_.rows({"list"});
  ASSERT_EQ(entries.size(), 3U);
  EXPECT_EQ(entries.back()["seen_count"].number(), 2U);
}

TEST(Clones, BothHistoriesAreKeptTheClashIsReportedAndNeitherEvictsTheOther) {
  Fleet fleet;
  Relay relay(fleet.port());
  FleetStation& original = fleet.enroll("s1");
  original.point_at(Fleet::url(relay.port()));
  feed(original, cards(1, 100, 50));
  FleetStation clone;
  copy_folder(original.folder().path(), clone.folder().path());

  original.start();
  clone.start();
  for (std::uint64_t round = 0; round < 4; ++round) {
    feed(original, cards(1000 + 10 * round, 10) + bad_card(50));
    feed(clone, cards(2000 + 10 * round, 10) + bad_card(50));
  }
  ASSERT_TRUE(eventually([&] {
    return original.row({"status"})["journal"].text() != clone.row({"status"})["journal"].text();
  }));
  ASSERT_TRUE(Fleet::drained(original));
  ASSERT_TRUE(Fleet::drained(clone));

  EXPECT_EQ(fleet.rows({"ledger"}).size(), 98U + 80U);
  EXPECT_EQ(fleet.rows({"list"}).at(0)["seen_count"].number(), 1U + 8U);
  EXPECT_EQ(fleet.view_of("s1")["clashes"].elements().size(), 1U);
  EXPECT_EQ(relay.connections_accepted(), 2U);
}

TEST(Clones, AnOldImageScansOnWithoutBeingTakenForADuplicate) {
  Fleet fleet;
  FleetStation& station = fleet.enroll("s1");
  feed(station, cards(1, 10));
  copy_folder(station.data(), station.folder() / "image");
  for (const std::uint64_t first : {100U, 200U}) {
    copy_folder(station.folder() / "image", station.data());
    station.start();
    feed(station, cards(first, 10));
    ASSERT_TRUE(Fleet::drained(station));
    station.stop(SIGTERM);
  }
  EXPECT_EQ(fleet.rows({"ledger"}).size(), 30U);
  EXPECT_EQ(fleet.view_of("s1")["clashes"].elements().size(), 1U);
}

TEST(NoNetwork, AStickCarriesTheJournalAndItsAckAndALaterSyncAddsNothing) {
  Fleet fleet;
  FleetStation& station = fleet.enroll("s1");
  feed(station, cards(1, 300, 100) + cards(1, 300, 100));
  const Path file = fleet.scratch() / "s1.redtag";
  station.row({"export", file});
  for (int again = 0; again < 2; ++again) fleet.rows({"import", file});
  expect_hub_equals(fleet, {&station});

  const FleetStation& other = fleet.enroll("s2");
  feed(other, cards(1, 1));
  EXPECT_TRUE(ends_with(other.run({"ack", file.native() + ".ack"}), 1, "station"));
  EXPECT_EQ(station.row({"ack", file.native() + ".ack"})["unsynced"].number(), 0U);

  station.start();
  fleet.rows({"command", "s1", "resync", "--wait", "50"});
  ASSERT_TRUE(Fleet::drained(station));
  expect_hub_equals(fleet, {&station});
}

}  // namespace
}  // namespace redtag::testing
