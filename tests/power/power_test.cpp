#include <gmock/gmock.h>

#include "tests/power/disk.hpp"
#include "tests/power/logbook.hpp"
#include "tests/power/rigs.hpp"
#include "tests/support/records.hpp"
#include "tests/support/trials.hpp"

namespace redtag::testing {
namespace {

// Checks take longer as a history grows, and a new start is itself worth cutting.
constexpr std::uint64_t kCutsInARow = 20;

class PowerCuts : public ::testing::Test {
 protected:
  using Rig = decltype(cut_station);

  void SetUp() override {
    if (const auto why = Disk::unavailable()) {
      GTEST_SKIP() << "cutting the power takes root, loop devices and mkfs.ext4: " << *why;
    }
  }

  static void expect_nothing_lost(Rig& rig, const Arguments& program, std::uint64_t cuts) {
    Coverage coverage;
    for (std::uint64_t seed = first_seed(), done = 0; done < cuts; ++seed, done += kCutsInARow) {
      Dice dice(seed);
      EXPECT_NO_THROW(rig(std::min(kCutsInARow, cuts - done), program.front(), dice, coverage))
          << "with REDTAG_SEED=" << seed;
    }
    fmt::print("{} cuts, of which\n", cuts);
    for (const auto& [moment, count] : coverage) fmt::print("{:>7} {}\n", count, moment);
  }

  static void expect_loss(Rig& rig, const char* program) {
    Dice dice(first_seed());
    Coverage coverage;
    try {
      rig(kCutsInARow, Path(own_command({}).front()).replace_filename(program), dice, coverage);
      ADD_FAILURE() << "the rig found nothing wrong with " << program;
    } catch (const BrokenPromise& finding) {
      fmt::print("{}: {}\n", program, finding.what());
      EXPECT_THAT(finding.what(), ::testing::ContainsRegex("lost: |damaged"));
    }
  }
};

TEST_F(PowerCuts, AStationKeepsAllThatItReportedAndCountsNothingTwice) {
  expect_nothing_lost(cut_station, redtag_command(), trial_count(8));
}

TEST_F(PowerCuts, TheHubKeepsAllThatItAcked) {
  expect_nothing_lost(cut_hub, hub_command(), trial_count(5));
}

// The moment is too narrow to count on random cuts finding it.
TEST_F(PowerCuts, AnImageThatAKilledCommandLeftUnsyncedIsSyncedBeforeTheNextVerdict) {
  const StationProgram station;
  Disk disk(station.data(), "");
  station.row({"submit", "-"}, card(1));
  // A store that has to grow would take the image's name to the disk with its own size.
  const Path store = station.data() / "data.mdb";
  replace_file(store, read_file(store, 1U << 20U) + std::string(1U << 18U, '\0'));
  const Path waiting = station.data() / "pages/waiting";
  make_folder(waiting);
  replace_file(waiting / "draft", "image");
  rename(waiting / "draft", waiting / Hash<Disk>{sha256({"image"})}.hex());

  const Path page = station.folder().write("page.png", "image");
  const Json verdict = station.row({"submit", "--page", page, "-"}, bad_card(1));
  disk.cut_power();
  station.row({"show", verdict["quarantine_key"].text(), "--page", station.folder() / "back.png"});
}

TEST_F(PowerCuts, TheRigCatchesAStationThatDoesNotSync) {
  expect_loss(cut_station, "unsynced-redtag");
}

TEST_F(PowerCuts, TheRigCatchesAHubThatDoesNotSync) { expect_loss(cut_hub, "unsynced-redtag-hub"); }

}  // namespace
}  // namespace redtag::testing
