// A real station's backlog, through a real broker into the real hub, against a bare Paho client.
#include <mqtt/async_client.h>
#include <sys/times.h>
#include <unistd.h>

#include <csignal>

#include "hub/database/database.hpp"
#include "tests/bench/workload.hpp"
#include "tests/support/fleet.hpp"
#include "tests/support/relay.hpp"

namespace redtag::testing {
namespace {

constexpr std::uint64_t kBacklog = 500'000;
constexpr std::uint64_t kBadEvery = 100;
constexpr std::size_t kInFlight = 16;
constexpr Milliseconds kLongWait = std::chrono::minutes(10);

// Over the whole life of the program that `stop` ends.
double processor_seconds_of(const std::function<void()>& stop) {
  const auto of_ended_programs = [] {
    tms spent{};
    times(&spent);
    return static_cast<double>(spent.tms_cutime + spent.tms_cstime);
  };
  const double before = of_ended_programs();
  stop();
  return (of_ended_programs() - before) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

// Nobody subscribes and nothing is stored, which is the best case for it.
double seconds_for_bare_client(const Fleet& fleet, const FleetStation& as, std::string_view lines) {
  const Path keys = as.folder() / "keys";
  mqtt::ssl_options tls;
  tls.set_trust_store(keys / "ca.pem");
  tls.set_key_store(keys / "station.pem");
  tls.set_private_key(keys / "station.key");
  tls.set_verify(true);
  mqtt::connect_options options;
  options.set_mqtt_version(MQTTVERSION_5);
  options.set_clean_start(true);
  options.set_ssl(tls);
  mqtt::async_client client(Fleet::url(fleet.port()), "bare", mqtt::create_options(MQTTVERSION_5));
  client.connect(options)->wait();

  const std::string topic = fmt::format("redtag/v1/{}/journal", as.id);
  std::deque<mqtt::delivery_token_ptr> flights;
  const Took took = time_of([&] {
    while (!lines.empty() || !flights.empty()) {
      if (!lines.empty() && flights.size() < kInFlight) {
        const std::string_view record = take_line(lines);
        flights.push_back(client.publish(topic, record.data(), record.size(), 1, false));
      } else {
        flights.front()->wait();
        flights.pop_front();
      }
    }
  });
  client.disconnect()->wait();
  return took.wall;
}

TEST(Drain, ABacklogIntoTheHub) {
  Workload workload(1);
  std::string lines;
  for (std::uint64_t record = 1; record <= kBacklog; ++record) {
    lines += workload.next(record % kBadEvery == 0) + '\n';
  }
  const auto raw = static_cast<double>(lines.size() - kBacklog);

  Fleet fleet;
  const Relay counting(fleet.port());
  FleetStation& station = fleet.enroll("bay");
  station.point_at(Fleet::url(counting.port()));
  const Path backlog = station.folder().write("backlog.jsonl", lines);
  ASSERT_EQ(run(station.command({"submit", "--quiet", backlog}), {}, kLongWait).status, 0);
  const Json status = station.row({"status"});
  ASSERT_TRUE(
      eventually([&] { return fleet.hub_log().find("hub.connected") != std::string::npos; }));

  // From the agent's start to the commit of its last event at the hub.
  hub::Database database(fleet.hub_folder() / "hub.db");
  const std::string origin = status["journal"].text();
  const Sequence last{status["sequence"].number()};
  const Took took = time_of([&] {
    station.start();
    const Milliseconds give_up = system_clock().uptime() + kLongWait;
    while (database.blocks.furthest(origin).value_or(hub::StoredBlock{}).end.sequence < last) {
      ASSERT_LT(system_clock().uptime(), give_up);
      std::this_thread::sleep_for(Milliseconds(10));
    }
  });
  const auto wire = static_cast<double>(counting.bytes_to_target());
  EXPECT_EQ(database.ledger.last_cursor(), kBacklog - kBacklog / kBadEvery);
  EXPECT_EQ(database.alerts.count_open(), kBacklog / kBadEvery);
  const double station_time = processor_seconds_of([&] { station.stop(SIGTERM); });
  const double hub_time = processor_seconds_of([&] { fleet.stop_hub(SIGTERM); });
  const double drain = took.wall;
  const double bare = seconds_for_bare_client(fleet, station, lines);

  fmt::print("{} records of {:.0f} bytes\n", kBacklog, raw / kBacklog);
  fmt::print("redtag     {:6.2f} s  {:7.0f} records/s\n", drain, kBacklog / drain);
  fmt::print("bare Paho  {:6.2f} s  {:7.0f} records/s\n", bare, kBacklog / bare);
  fmt::print("{:.1f} times the rate; {:.1f} bytes a record on the wire, {:.0f}% of raw\n",
             bare / drain, wire / kBacklog, 100 * wire / raw);
  fmt::print("processor time: station {:.2f} s, hub {:.2f} s\n", station_time, hub_time);
  print_load();
}

}  // namespace
}  // namespace redtag::testing
