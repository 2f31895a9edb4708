#include "tests/faults/harm.hpp"

namespace redtag::testing {
namespace {

bool stands_still(Process& agent) {
  return eventually([&] { return mentions(agent.err(), "store.damaged") || !agent.running(); }) &&
         agent.running();
}

bool serves(const StationProgram& station) {
  return eventually([&] {
    const Finished status = station.run({"status", "--json"});
    return mentions(status.out, R"("store_check":"passed")");
  });
}

TEST(Standstill, TellsEveryoneAndEndsWithOneCommand) {
  Fleet fleet;
  FleetStation& station = fleet.enroll("hangar-1", kTellingHooks);
  station.start();
  feed(station, cards(1, 100, 50));
  ASSERT_TRUE(Fleet::drained(station));
  station.stop(SIGTERM);
  const std::string zeros(store_of(station).size(), '\0');
  overwrite_store(station, zeros);

  Process agent(station.command({"run"}));
  ASSERT_TRUE(stands_still(agent)) << agent.err();
  EXPECT_TRUE(scanner_is(station, false));
  ASSERT_TRUE(eventually([&] { return !alerts_of(fleet, "station_damaged").empty(); }));
  EXPECT_THAT(alerts_of(fleet, "station_damaged").front(), HasSubstr("redtag salvage"));
  const Json view = fleet.view_of("hangar-1");
  EXPECT_TRUE(view["online"].flag_or());
  EXPECT_EQ(view["state"].text(), "halted");
  EXPECT_EQ(view["received"].number(), 100U);

  for (const Arguments& command : {Arguments{"status"}, {"gate"}, {"submit", "-"}}) {
    EXPECT_TRUE(ends_with(station.run(command, card(101)), 1, "redtag salvage"));
  }
  EXPECT_THAT(station.run({"doctor"}).out, HasSubstr("redtag salvage"));
  EXPECT_TRUE(ends_with(station.run({"run"}), 1, "already running"));
  EXPECT_EQ(post_to(station, "/v1/gate").status, 503);
  EXPECT_THAT(post_to(station, "/v1/records", card(101)).body, HasSubstr(R"("code":"damaged")"));
  EXPECT_THAT(post_to(station, "/metrics").body, HasSubstr("redtag_store_damaged 1"));
  EXPECT_TRUE(store_of(station) == zeros);

  EXPECT_EQ(station.row({"salvage"})["lost_events"].number(), 103U);
  ASSERT_TRUE(serves(station)) << agent.err();
  EXPECT_TRUE(eventually([&] { return alerts_of(fleet, "station_damaged").empty(); }));
  fleet.rows({"command", "hangar-1", "resume", "--reason", "salvaged", "--wait", "60"});
  EXPECT_TRUE(scanner_is(station, true));
  feed(station, cards(101, 10));
  EXPECT_TRUE(eventually([&] { return fleet.rows({"ledger"}).size() == 108; }));
  // The hub had it all.
  EXPECT_TRUE(alerts_of(fleet, "gap").empty());
  EXPECT_TRUE(alerts_of(fleet, "clash").empty());
  EXPECT_EQ(agent.stop(SIGTERM).status, 0);
}

class DamagedAgent : public ::testing::Test {
 protected:
  DamagedAgent() {
    for (std::uint64_t box = 0; box < 4; ++box) feed(station_, dense_cards(box * 300, 300));
  }

  StationProgram station_{fmt::format(R"({{{} "poison_limit": 5}})", kTellingHooks)};
};

TEST_F(DamagedAgent, FindsAtStartUpWhatNoCommandWouldRead) {
  spoil_block_with(station_, "WO-300:");
  ASSERT_EQ(station_.run({"gate"}).status, 0);
  ASSERT_TRUE(stands_still(station_.start()));
  EXPECT_TRUE(scanner_is(station_, false));
  EXPECT_THAT(station_.row({"status"})["stoppage"].text(), HasSubstr("redtag salvage"));
  EXPECT_TRUE(ends_with(station_.run({"halt", "--reason", "a write"}), 1, "redtag salvage"));

  EXPECT_EQ(station_.row({"salvage"})["lost_events"].number(), 300U);
  EXPECT_TRUE(serves(station_));
  EXPECT_TRUE(scanner_is(station_, true));
}

TEST_F(DamagedAgent, OutlivesAFileThatIsCutShortUnderItAndGoesOnWhenItIsPutBack) {
  const std::string sound = store_of(station_);
  Process& agent = station_.start();
  ASSERT_TRUE(serves(station_));
  resize_file(station_.data() / "data.mdb", 0);
  ASSERT_TRUE(stands_still(agent)) << agent.err();
  EXPECT_TRUE(scanner_is(station_, false));
  replace_file(station_.data() / "data.mdb", sound);
  EXPECT_TRUE(serves(station_));
  EXPECT_TRUE(scanner_is(station_, true));
}

TEST_F(DamagedAgent, TakesNothingIntoAFileThatWasRemoved) {
  Process& agent = station_.start();
  remove(station_.data() / "data.mdb");
  EXPECT_TRUE(ends_with(station_.run({"submit", "-"}, card(5000)), 1, "redtag salvage"));
  EXPECT_TRUE(stands_still(agent));
  EXPECT_FALSE(exists(station_.data() / "data.mdb"));
}

TEST_F(DamagedAgent, IsNotWhatCommitsDuringTheCheckLookLike) {
  for (std::uint64_t round = 0; round < 3; ++round) {
    station_.start();
    for (std::uint64_t order = 0; order < 100; ++order) {
      ASSERT_EQ(post_to(station_, "/v1/records", card(round * 100 + order)).status, 200);
    }
    EXPECT_TRUE(serves(station_));
    EXPECT_THAT(station_.stop(SIGTERM).err, ::testing::Not(HasSubstr("store.check_failed")));
  }
}

}  // namespace
}  // namespace redtag::testing
