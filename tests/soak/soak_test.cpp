#include <csignal>

#include "tests/soak/gauges.hpp"
#include "tests/soak/shift.hpp"
#include "tests/support/trials.hpp"

namespace redtag::testing {
namespace {

// SQLite's cache grows with the database up to this.
constexpr std::uint64_t kHubCacheKib = std::uint64_t{64} * 1024;

struct Plan {
  std::uint64_t rounds;
  Milliseconds pace;
  // The broker is away for the first quarter of each such cycle.
  std::uint64_t rounds_per_cycle;
  std::uint64_t store_mb;
  std::size_t padding;
};

// The long form's store also has to hold the 10,000 request ids that a station remembers.
Plan plan_for(std::uint64_t minutes) {
  if (minutes == 0) return {192, Milliseconds(0), 24, 1, 900};
  return {minutes * 600, Milliseconds(100), 200, 4, 0};
}

// Memory settles only over minutes, so the quick form leaves it to the leak checker.
std::vector<Gauge> gauges_for(Fleet& fleet, FleetStation& station, bool long_form) {
  const pid_t agent = station.agent().pid();
  const pid_t hub = fleet.hub_process().pid();
  const Path data = station.data();
  const Path database = fleet.hub_folder() / "hub.db";
  const Path log = fleet.hub_folder() / "hub.db-wal";
  std::vector<Gauge> gauges{{"agent descriptors", 2, [=] { return descriptors(agent); }},
                            {"agent threads", 1, [=] { return threads(agent); }},
                            {"hub descriptors", 2, [=] { return descriptors(hub); }},
                            {"hub threads", 1, [=] { return threads(hub); }},
                            {"data.mdb, KiB", 256, [=] { return file_kib(data / "data.mdb"); }}};
  if (!long_form) return gauges;
  gauges.push_back({"agent private memory, KiB", 256, [=] { return private_kib(agent); }});
  gauges.push_back({"hub private memory, KiB", 1024, [=] { return private_kib(hub); },
                    [=] { return file_kib(database) > kHubCacheKib; }});
  gauges.push_back({"files in the data folder", 15, [=] { return files_in(data); }});
  gauges.push_back({"hub.db-wal, KiB", 1024, [=] { return file_kib(log); }});
  return gauges;
}

TEST(Soak, NothingGrowsWhileTheBrokerFlapsAndTheStoreIsFreedOverAndOver) {
  const std::uint64_t minutes = number_from_environment("REDTAG_MINUTES", 0);
  const Plan plan = plan_for(minutes);
  Fleet fleet;
  FleetStation& station =
      fleet.enroll("hangar-1", fmt::format(R"("store": {{"max_mb": {}}}, "halt": {{"threshold": 1}},
                                 "hot_folders": [{{"path": "scans", "expect_images": true}}],)",
                                           plan.store_mb));
  station.start();
  Shift shift(fleet, station, plan.padding);
  std::vector<Gauge> gauges = gauges_for(fleet, station, minutes > 0);

  // A turnover is complete when all that the store held at the one before has been freed.
  std::uint64_t turnovers = 0;
  std::uint64_t last_turnover = 0;
  const auto start = std::chrono::steady_clock::now();
  for (std::uint64_t round = 0; round < plan.rounds; ++round) {
    std::this_thread::sleep_until(start + plan.pace * round);
    const std::uint64_t phase = round % plan.rounds_per_cycle;
    const bool cleanly = round / plan.rounds_per_cycle % 2 == 0;
    if (phase == 0) cleanly ? fleet.broker().stop() : fleet.broker().kill();
    if (phase == plan.rounds_per_cycle / 4) fleet.broker().start();
    shift.work(round);
    if (phase != plan.rounds_per_cycle - 1) continue;

    ASSERT_TRUE(Fleet::drained(station));
    for (Gauge& gauge : gauges) {
      if (gauge.warm()) gauge.readings.push_back(gauge.read());
    }
    if (const Json status = shift.status(); status["anchor"].number() > last_turnover) {
      ++turnovers;
      last_turnover = status["sequence"].number();
    }
  }

  ASSERT_TRUE(eventually([&] {
    const Json status = shift.status();
    return shift.all_taken() && status["pages_waiting"].number_or(0) == 0 &&
           fleet.view_of(station.id)["pending_commands"].number() == 0;
  })) << shift.status().print();
  ASSERT_TRUE(Fleet::drained(station));
  fmt::print("{} records, {} broker restarts, {} turnovers of a {} MiB store\n",
             station.count("received"), plan.rounds / plan.rounds_per_cycle, turnovers,
             plan.store_mb);
  for (const Gauge& gauge : gauges) gauge.expect_flat();
  EXPECT_GE(turnovers, 2 + minutes / 4);
  EXPECT_LE(file_kib(station.data() / "data.mdb"), (plan.store_mb + 1) * 1024);
  shift.expect_hub_has_it_all();
  station.rows({"verify"});
  const Finished verified =
      run(hub_command({"--dir", fleet.hub_folder(), "verify"}), {}, 10 * kPatience);
  EXPECT_EQ(verified.status, 0) << verified;
  EXPECT_EQ(station.stop(SIGTERM).status, 0);
  EXPECT_EQ(fleet.stop_hub(SIGTERM).status, 0);
}

}  // namespace
}  // namespace redtag::testing
