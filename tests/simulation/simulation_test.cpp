#include <gtest/gtest.h>

#include "tests/simulation/audit.hpp"
#include "tests/simulation/healing.hpp"
#include "tests/simulation/storm.hpp"
#include "tests/support/trials.hpp"

namespace redtag::simulation {
namespace {

struct SeedRun {
  // Empty if every promise held.
  std::string failure;
  std::string trace_digest;
  Census census;
};

SeedRun run_seed(std::uint64_t seed) {
  World world(seed);
  std::string failure;
  try {
    run_storm(world);
    heal(world);
    audit(world);
  } catch (const std::exception& broken) {
    failure = broken.what();
  }
  return {failure, world.stage.finish_trace(), world.stage.census()};
}

TEST(Simulation, KeepsThePromisesThroughEveryStorm) {
  const std::uint64_t first = testing::first_seed();
  const std::uint64_t seeds = testing::trial_count(12);
  std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> totals;
  for (std::uint64_t seed = first; seed < first + seeds; ++seed) {
    const SeedRun run = run_seed(seed);
    EXPECT_TRUE(run.failure.empty()) << run.failure << "\nReplay it with REDTAG_SEED=" << seed
                                     << " REDTAG_TRIALS=1 REDTAG_TRACE=1";
    for (const auto& [kind, count] : run.census) {
      totals[kind].first += count;
      ++totals[kind].second;
    }
  }
  fmt::print("{:>10} {:>9}  of {} seeds\n", "times", "in seeds", seeds);
  for (const auto& [kind, total] : totals) {
    fmt::print("{:>10} {:>9}  {}\n", total.first, total.second, kind);
  }
}

TEST(Simulation, ReplaysASeedExactly) {
  std::set<std::string> digests;
  const std::array<std::uint64_t, 2> seeds{testing::first_seed(),
                                           World::kSeedsPerRealSignatures * 1000};
  for (const std::uint64_t seed : seeds) {
    const std::string digest = run_seed(seed).trace_digest;
    EXPECT_EQ(run_seed(seed).trace_digest, digest) << "seed " << seed;
    fmt::print("seed {} has the trace {}\n", seed, digest);
    digests.insert(digest);
  }
  EXPECT_EQ(digests.size(), seeds.size());
}

}  // namespace
}  // namespace redtag::simulation
