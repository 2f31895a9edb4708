#include <gtest/gtest.h>

#include "tests/station/bench.hpp"
#include "tests/support/fails_with.hpp"

namespace redtag::testing {
namespace {

class SmallStore : public ::testing::Test {
 protected:
  SmallStore() {
    bench_.config.quota_bytes = 256 * 1024;
    bench_.restart();
  }

  void fill() {
    while (bench_.station().scanning()) {
      bench_.submit(cards(next_, 500, 250));
      next_ += 500;
    }
  }

  void work() {
    for (int steps = 0; bench_.station().continue_work(); ++steps) ASSERT_LT(steps, 1000);
  }

  Bench bench_;
  std::uint64_t next_ = 1;
};

TEST_F(SmallStore, StopsIntakeAtTheQuotaButNothingElse) {
  fill();
  const std::uint64_t received = bench_.count("received");
  work();
  EXPECT_EQ(bench_.count("anchor"), 0U);
  EXPECT_TRUE(fails_with(Fault::full, "store.max_mb", [&] { bench_.submit(card(0)); }));
  EXPECT_EQ(bench_.count("received"), received);

  const std::string key = bench_.perform("list")[0]["quarantine_key"].text();
  EXPECT_EQ(bench_.redrive(key, card(250))["outcome"].text(), "committed");
  EXPECT_TRUE(bench_.ask("halt", Bench::kSigned)["changed"].flag_or());
}

TEST_F(SmallStore, FreesAckedHistoryAndCarriesOpenEntries) {
  const std::string seen = bench_.submit("{\xff\n{\xff")[0]["quarantine_key"].text();
  const std::string closed = bench_.submit(bad_card(0))[0]["quarantine_key"].text();
  bench_.ask("dismiss", Bench::signed_for(closed));
  for (int round = 0; round < 4; ++round) {
    fill();
    bench_.ack_all();
    work();
    ASSERT_TRUE(bench_.station().scanning());
    ASSERT_TRUE(bench_.ask("verify")["ok"].flag_or());
  }

  EXPECT_GT(bench_.count("anchor"), 5000U);
  EXPECT_EQ(bench_.count("received"), next_ + 2);
  EXPECT_EQ(bench_.perform("list").size(), 1 + next_ / 250);
  EXPECT_EQ(bench_.show(seen).bytes("payload"), "{\xff");
  EXPECT_EQ(bench_.submit("{\xff")[0]["seen_count"].number(), 3U);
  EXPECT_TRUE(fails_with(Fault::not_found, "no entry", [&] { bench_.show(closed); }));
  EXPECT_EQ(bench_.redrive(seen, card(0))["outcome"].text(), "committed");
  EXPECT_TRUE(bench_.ask("verify")["ok"].flag_or());
}

TEST_F(SmallStore, NeverFreesAHeldRecord) {
  bench_.submit(cards(100'000, 1500));
  bench_.perform("halt", Bench::kSigned);
  while (!bench_.ask("status")["stoppage"]) {
    bench_.submit(cards(next_, 2000));
    next_ += 2000;
  }
  bench_.ack_all();
  work();
  EXPECT_GT(bench_.count("anchor"), 0U);
  EXPECT_EQ(bench_.ask("resume", Bench::kSigned)["judged"]["accepted"].number(), next_ - 1);
}

TEST_F(SmallStore, DoesNotCarryOpenEntriesRoundAndRound) {
  bench_.config.policy.threshold = Rate::of(1);
  bench_.restart();
  bench_.submit(cards(1, 3000, 1));
  for (int round = 0; round < 3; ++round) {
    bench_.ack_all();
    work();
  }
  EXPECT_EQ(bench_.count("unsynced"), 0U);
  EXPECT_EQ(bench_.count("open_entries"), 3000U);
}

}  // namespace
}  // namespace redtag::testing
