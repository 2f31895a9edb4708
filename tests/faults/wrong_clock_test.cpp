#include "tests/faults/harm.hpp"

namespace redtag::testing {
namespace {

constexpr std::chrono::days kThreeYears{3 * 365};

// An agent whose time of day libfaketime takes from a file. Its monotonic clock is the real one.
class WrongClock : public ::testing::Test {
 protected:
  void SetUp() override {
    if (REDTAG_CROSS_BUILD != 0 || !exists(Path(REDTAG_FAKETIME)))
      GTEST_SKIP() << "this needs libfaketime";
  }

  void set_clock(Time time) const {
    const auto offset = std::chrono::floor<std::chrono::seconds>(time - system_clock().now());
    replace_file(station_.folder() / "clock", fmt::format("{:+}\n", offset.count()));
  }

  void start() {
    Arguments command{"env",
                      fmt::format("LD_PRELOAD={} {}", REDTAG_REAL_TIMERS, REDTAG_FAKETIME),
                      "FAKETIME_TIMESTAMP_FILE=" + (station_.folder() / "clock").string(),
                      "FAKETIME_NO_CACHE=1",
                      "FAKETIME_DONT_FAKE_MONOTONIC=1",
                      "FAKETIME_FORCE_MONOTONIC_FIX=0",
                      "NO_FAKE_STAT=1",
                      "ASAN_OPTIONS=verify_asan_link_order=0"};
    for (const std::string& word : station_.command({"run"})) command.push_back(word);
    Process& agent = agent_.emplace(command);
    ASSERT_TRUE(eventually([&] { return mentions(agent.err(), "agent.started"); })) << agent.err();
  }

  // A record through the hot folder, a correction, a halt and a resume.
  void do_local_work(std::uint64_t order) const {
    const Path input = station_.folder().write(fmt::format("scans/{}.json", order), card(order));
    ASSERT_TRUE(eventually([&] { return !exists(input); }));
    const Json verdict = station_.row({"submit", "-"}, bad_card(order + 1));
    station_.row({"redrive", verdict["quarantine_key"].text(), "-"}, card(order + 1));
    station_.row({"halt", "--reason", "dirty glass"});
    feed(station_, card(order + 2) + "\n" + bad_card(order + 3), 3);
    station_.row({"resume", "--reason", "cleaned"});
  }

  Fleet fleet_;
  FleetStation& station_ =
      fleet_.enroll("hangar-1", R"("hot_folders": [{"path": "scans"}],)", {"--days", "365"});
  std::optional<Process> agent_;
};

TEST_F(WrongClock, StopsNoLocalWorkKeepsOrderExpiresNothingAndExplainsTls) {
  const Time now = system_clock().now();
  // A station that has never seen the right time cannot tell a leap from it.
  station_.row({"resume", "--reason", "makes the store"});
  set_clock(Time{} + std::chrono::minutes(5));
  start();
  do_local_work(10);
  EXPECT_TRUE(link_says(station_, "not yet valid by this clock, which says 1970"));
  EXPECT_FALSE(station_.row({"status"})["clock_trusted"].flag_or());

  set_clock(now + kThreeYears);
  do_local_work(20);
  EXPECT_THAT(station_.run({"status"}).out, HasSubstr("the certificate expired on"));
  set_clock(now - kThreeYears);
  do_local_work(30);

  set_clock(system_clock().now());
  do_local_work(40);
  ASSERT_TRUE(eventually([&] { return station_.count("unsynced") == 0; })) << agent_->err();
  std::string orders;
  const std::vector<Json> lines = station_.rows({"ledger"});
  for (const Json& line : lines) orders += line["record"]["work_order_id"].text().substr(3) + " ";
  EXPECT_EQ(orders, "10 11 12 20 21 22 30 31 32 40 41 42 ");
  EXPECT_TRUE(lines.front()["filed_at"].text().starts_with("1970"));
  EXPECT_TRUE(lines.front()["filed_at_untrusted"].flag_or());
  // One leap must not put every later time in doubt.
  EXPECT_FALSE(lines.back()["filed_at_untrusted"].flag_or());
  EXPECT_EQ(station_.count("open_entries"), 4U);
  expect_hub_equals(fleet_, {&station_});
}

}  // namespace
}  // namespace redtag::testing
