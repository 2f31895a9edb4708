#include <gmock/gmock.h>

#include <csignal>

#include "hub/database/sqlite.hpp"
#include "tests/support/fleet.hpp"
#include "tests/support/records.hpp"

namespace redtag::testing {
namespace {

TEST(Backup, TakenDuringASyncRestoresAHubThatStationsCatchUp) {
  namespace fs = std::filesystem;
  Fleet fleet;
  FleetStation& station = fleet.enroll("bay");
  station.start();
  station.rows({"submit", "-"}, cards(1, 200, 100));
  ASSERT_TRUE(Fleet::drained(station));
  const std::string page = "pages/" + Hash<void>{sha256({"an image"})}.hex();
  make_folder(fleet.hub_folder() / "pages");
  replace_file(fleet.hub_folder() / page, "an image");

  const Path backup = fleet.scratch() / "nightly/monday";
  Process feeding(station.command({"submit", "--quiet", "-"}));
  feeding.write(cards(201, 3000));
  EXPECT_EQ(fleet.rows({"backup", backup.string() + "/"}).at(0)["pages"].number(), 1U);
  feeding.write(cards(3201, 800));
  ASSERT_EQ(feeding.wait().status, 0);
  ASSERT_TRUE(Fleet::drained(station));
  EXPECT_EQ(fs::status(backup).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(backup / "command.key").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(fleet.run({"backup", backup}).status, 1);
  EXPECT_EQ(fleet.run({"backup", fleet.hub_folder() / "inner"}).status, 2);

  fleet.stop_hub(SIGKILL);
  fleet.broker().kill();
  fs::remove_all(fleet.hub_folder());
  ASSERT_EQ(run({"cp", "-a", backup, fleet.hub_folder()}).status, 0);
  fleet.broker().start();
  fleet.start_hub();
  EXPECT_TRUE(eventually([&] { return fleet.rows({"ledger"}).size() == 3998; }));
  EXPECT_EQ(fleet.rows({"list"}).size(), 2U);
  EXPECT_EQ(read_file(fleet.hub_folder() / page, 100), "an image");
  EXPECT_EQ(fleet.rows({"verify"}).at(0)["gaps"].number(), 0U);
  fleet.rows({"command", "bay", "halt", "--reason", "the keys came back too", "--wait", "60"});

  const Path bundle = fleet.scratch() / "WO-100.tar";
  EXPECT_EQ(
      fleet.rows({"audit", "--work-order", "WO-100", "--out", bundle}).at(0)["steps"].number(), 1U);
  const Finished offline = run(hub_command({"verify", bundle, "--key", backup / "command.pub"}));
  EXPECT_EQ(offline.status, 0) << offline;
  EXPECT_THAT(offline.out, ::testing::HasSubstr("cannot prove"));
}

TEST(Backup, OfADamagedHubIsKeptAndRaisesAnAlert) {
  Fleet fleet;
  fleet.enroll("bay");
  hub::Sqlite(fleet.hub_folder() / "hub.db").run_script("DELETE FROM station_keys");
  const Finished finished = fleet.run({"backup", fleet.scratch() / "copy"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, ::testing::HasSubstr("station_keys"));
  EXPECT_TRUE(exists(fleet.scratch() / "copy/hub.db"));
  EXPECT_EQ(fleet.rows({"alerts"}).at(0)["kind"].text(), "chain_broken");
}

}  // namespace
}  // namespace redtag::testing
