#include <gmock/gmock.h>

#include "tests/power/disk.hpp"
#include "tests/power/logbook.hpp"
#include "tests/power/rigs.hpp"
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
  expect_nothing_lost(cut_hub, hub_command(), trial_count(3));
}

TEST_F(PowerCuts, TheRigCatchesAStationThatDoesNotSync) {
  expect_loss(cut_station, "unsynced-redtag");
}

TEST_F(PowerCuts, TheRigCatchesAHubThatDoesNotSync) { expect_loss(cut_hub, "unsynced-redtag-hub"); }

}  // namespace
}  // namespace redtag::testing
