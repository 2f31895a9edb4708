#include <gtest/gtest.h>

#include <set>

#include "tests/station/bench.hpp"
#include "tests/support/fails_with.hpp"

namespace redtag::testing {
namespace {

class Correcting : public ::testing::Test {
 protected:
  Bench bench_;
  std::string key_ = bench_.submit(bad_card(1))[0]["quarantine_key"].text();
};

TEST_F(Correcting, FilesSeveralRecordsAllOrNone) {
  const Json failed = bench_.redrive(key_, card(1) + "\n" + bad_card(2));
  EXPECT_EQ(failed["outcome"].text(), "invalid");
  EXPECT_TRUE(failed["errors"].elements()[0]["message"].text().starts_with("Line 2: "));
  EXPECT_TRUE(bench_.perform("ledger").empty());

  EXPECT_EQ(bench_.redrive(key_, cards(1, 2) + card(1))["outcome"].text(), "committed");
  EXPECT_EQ(bench_.perform("ledger").size(), 2U);
  EXPECT_EQ(bench_.redrive(key_, card(2) + "\n" + card(1, 24, "bac-27-dfr-12"))["outcome"].text(),
            "already_committed");
  EXPECT_TRUE(fails_with(Fault::refused, "closed", [&] { bench_.redrive(key_, card(1)); }));
}

TEST_F(Correcting, ShowsTheLinesThatTheLedgerKeyAlreadyHas) {
  bench_.submit(card(1, 32, "OTHER") + "\n" + card(11));
  const auto existing = bench_.redrive(key_, card(1))["existing_lines"].elements();
  ASSERT_EQ(existing.size(), 1U);
  EXPECT_EQ(existing[0]["record"]["part_number"].text(), "OTHER");
}

TEST_F(Correcting, RecordsWhoAndBothVersions) {
  bench_.redrive(key_, card(1));
  const Json entry = bench_.show(key_.substr(0, 7));
  EXPECT_EQ(entry.bytes("payload"), bad_card(1));
  const Json last = entry["history"].elements().back();
  EXPECT_EQ(last["by"].text(), "ana");
  EXPECT_EQ(last["records"].elements().at(0).bytes("payload"), card(1));
}

TEST_F(Correcting, RefusesAKeyThatIsUnknownOrAmbiguous) {
  bench_.submit(cards(2, 19, 1));
  std::string shared;
  std::set<char> first_digits;
  for (const Json& entry : bench_.perform("list")) {
    const char first = entry["quarantine_key"].text()[0];
    if (!first_digits.insert(first).second) shared = first;
  }
  EXPECT_TRUE(fails_with(Fault::not_found, "several keys", [&] { bench_.show(shared); }));
  for (const std::string unknown : {"", "xyz", "0000000000"}) {
    EXPECT_TRUE(
        fails_with(Fault::not_found, "no entry", [&] { bench_.redrive(unknown, card(1)); }));
  }
}

TEST(Ledger, FindsAWorkOrderThatIsLongOrHoldsAColon) {
  Bench bench;
  for (const std::string& order :
       {std::string(2000, 'W') + "1", std::string(2000, 'W') + "2", std::string("A:B")}) {
    std::string record = card(0);
    record.replace(record.find("WO-0"), 4, order);
    EXPECT_EQ(bench.submit(record)[0]["verdict"].text(), "accepted");
    EXPECT_EQ(bench.perform("ledger", fmt::format(R"({{"key":"{}:N512DL"}})", order)).size(), 1U);
  }
}

TEST(WrongClock, IsMarkedAndStopsNothing) {
  Bench bench;
  const Time right = bench.clock.wall;
  std::uint64_t order = 0;
  const auto trusted_at = [&](Time time) {
    bench.clock.wall = time;
    const std::string key = bench.submit(bad_card(++order))[0]["quarantine_key"].text();
    return !bench.show(key)["quarantined_at_untrusted"].flag_or();
  };
  EXPECT_FALSE(trusted_at(Time{}));
  EXPECT_TRUE(trusted_at(right));
  EXPECT_FALSE(trusted_at(right - std::chrono::days(2)));
  EXPECT_FALSE(trusted_at(right + std::chrono::days(3 * 365)));
  EXPECT_TRUE(trusted_at(right + std::chrono::days(40)));
  bench.clock.steered = true;
  EXPECT_TRUE(trusted_at(right));
}

}  // namespace
}  // namespace redtag::testing
