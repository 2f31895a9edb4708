// A real station's backlog, through a real broker into the real hub, against a bare Paho client.
#include <mqtt/async_client.h>

#include <csignal>

#include "hub/database/database.hpp"
#include "platform/json_writer.hpp"
#include "tests/bench/workload.hpp"
#include "tests/support/fleet.hpp"
#include "tests/support/relay.hpp"

namespace redtag::testing {
namespace {

constexpr std::uint64_t kBacklog = 500'000;
constexpr std::uint64_t kBadEvery = 100;
constexpr std::size_t kInFlight = 16;
constexpr Milliseconds kLongWait = std::chrono::minutes(10);

std::uint64_t private_bytes_of(const Process& program) {
  const std::string status = read_file(fmt::format("/proc/{}/status", program.pid()), 1U << 16U);
  constexpr std::string_view kName = "RssAnon:";
  return 1024 * std::stoull(status.substr(status.find(kName) + kName.size()));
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
  std::uint64_t peak_bytes = 0;
  const Took took = time_of([&] {
    station.start();
    const Milliseconds give_up = system_clock().uptime() + kLongWait;
    while (database.blocks.furthest(origin).value_or(hub::StoredBlock{}).end.sequence < last) {
      ASSERT_LT(system_clock().uptime(), give_up);
      peak_bytes = std::max(peak_bytes, private_bytes_of(station.agent()));
      std::this_thread::sleep_for(Milliseconds(10));
    }
  });
  const auto wire = static_cast<double>(counting.bytes_to_target());
  EXPECT_EQ(database.ledger.last_cursor(), kBacklog - kBacklog / kBadEvery);
  EXPECT_EQ(database.alerts.count_open(), kBacklog / kBadEvery);
  station.stop(SIGTERM);
  fleet.stop_hub(SIGTERM);
  const double bare = seconds_for_bare_client(fleet, station, lines);

  fmt::print("{}\n", json_object([&](JsonWriter& json) {
               json.real("rate", kBacklog / took.wall).real("bare_rate", kBacklog / bare);
               json.real("raw_bytes", raw / kBacklog).real("wire_bytes", wire / kBacklog);
               json.number("peak_private_bytes", peak_bytes);
             }));
}

}  // namespace
}  // namespace redtag::testing
