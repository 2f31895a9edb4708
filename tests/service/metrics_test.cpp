#include <csignal>
#include <map>

#include "tests/cli/expectations.hpp"
#include "tests/station/bench.hpp"
#include "tests/support/ports.hpp"

namespace redtag::testing {
namespace {

std::string scrape(const StationProgram& station) {
  return run({"curl", "-sSf", "--unix-socket", station.data() / "redtag.sock",
              "http://localhost/metrics"})
      .out;
}

std::map<std::string, double> samples_of(std::string_view text) {
  std::map<std::string, double> samples;
  while (!text.empty()) {
    const std::string line(take_line(text));
    if (line.starts_with('#')) continue;
    const std::size_t space = line.rfind(' ');
    EXPECT_TRUE(samples.emplace(line.substr(0, space), std::stod(line.substr(space))).second);
  }
  return samples;
}

std::string http_status(std::uint16_t port, std::string_view path, const char* method = "GET") {
  return run({"curl", "-s", "--noproxy", "*", "-o", "/dev/null", "-w", "%{http_code}", "-X", method,
              fmt::format("http://127.0.0.1:{}{}", port, path)})
      .out;
}

std::string listening_on(std::uint16_t port) {
  return fmt::format(R"({{"metrics": {{"listen": "127.0.0.1:{}"}}}})", port);
}

TEST(Metrics, CountWhatHappenedInAFormThatPromtoolAccepts) {
  StationProgram station;
  station.start();
  const std::string odd_keys = R"({"a\"b\\c\nd": 1, "\u0000x": 1, "\u0000y": 2})";
  station.rows({"submit", "-"}, cards(1, 100, 10) + card(1) + "\n" + odd_keys);
  station.row({"halt", "--reason", "test"});
  station.rows({"submit", "-"}, card(500), 3);

  const std::string text = scrape(station);
  const Finished checked = run({"promtool", "check", "metrics"}, text);
  EXPECT_EQ(checked.status, 0) << checked;
  const auto samples = samples_of(text);
  EXPECT_EQ(samples.at("redtag_received_total"), 103);
  EXPECT_EQ(samples.at(R"(redtag_verdicts_total{verdict="accepted"})"), 90);
  EXPECT_EQ(samples.at(R"(redtag_verdicts_total{verdict="duplicate"})"), 1);
  EXPECT_EQ(samples.at(R"(redtag_schema_violations_total{field="ata_chapter"})"), 11);
  EXPECT_EQ(samples.at("redtag_halted"), 1);
  EXPECT_EQ(samples.at("redtag_held_records"), 1);
  EXPECT_DOUBLE_EQ(samples.at("redtag_window_violation_ratio"), 11.0 / 102);
  EXPECT_EQ(samples.at("redtag_unsynced_events"), station.count("unsynced"));
}

TEST(Metrics, FindTheOldestOpenEntryBehindManyClosedOnes) {
  Bench bench({.threshold = Rate::of(1)});
  bench.clock.wall = system_clock().now() - std::chrono::hours(5);
  bench.submit(cards(1, 6000, 1));
  bench.config.rules = RuleSet::compile("{}");
  bench.restart();
  bench.perform("redrive-all", Bench::kSigned);
  bench.clock.wall = system_clock().now() - std::chrono::hours(2);
  const std::string key = bench.submit("not json")[0]["quarantine_key"].text();

  StationProgram station(kNeverHalt);
  std::filesystem::copy(bench.config.data, station.data());
  station.start();
  const auto age = [&](const std::string& of) {
    return samples_of(scrape(station)).at("redtag_oldest_" + of + "_age_seconds");
  };
  EXPECT_NEAR(age("unsynced"), 5 * 3600, 600);
  EXPECT_NEAR(age("open_entry"), 2 * 3600, 600);
  station.row({"dismiss", key, "--reason", "test"});
  EXPECT_EQ(age("open_entry"), 0);
}

TEST(Metrics, ThePortServesNothingElseAndFollowsAReload) {
  const std::uint16_t port = free_port();
  StationProgram station(listening_on(port));
  station.start();
  EXPECT_EQ(http_status(port, "/metrics"), "200");
  EXPECT_EQ(http_status(port, "/metrics", "POST"), "405");
  EXPECT_EQ(http_status(port, "/v1/status"), "404");
  EXPECT_EQ(http_status(port, "/v1/halt?by=a&reason=b", "POST"), "404");

  station.configure("{}");
  station.agent().signal(SIGHUP);
  EXPECT_TRUE(eventually([&] { return !connect_to_loopback(port); }));
}

TEST(Metrics, ATakenPortStopsNothingAndIsTriedAgain) {
  const std::uint16_t port = free_port();
  File other = listen_on_loopback(port);
  StationProgram station(listening_on(port));
  station.start();
  EXPECT_TRUE(mentions(station.row({"status"})["metrics_problem"].text(), "in use"));
  other = File();
  EXPECT_TRUE(eventually([&] { return http_status(port, "/metrics") == "200"; }));
  EXPECT_FALSE(station.row({"status"})["metrics_problem"]);
}

TEST(Metrics, ABadAddressIsAnErrorInTheConfiguration) {
  for (const char* address : {"9464", "localhost:9464", "127.0.0.1:0", "127.0.0.1:70000", "::1"}) {
    const StationProgram station(fmt::format(R"({{"metrics": {{"listen": "{}"}}}})", address));
    EXPECT_TRUE(ends_with(station.run({"status"}), 2, "metrics.listen")) << address;
  }
}

}  // namespace
}  // namespace redtag::testing
