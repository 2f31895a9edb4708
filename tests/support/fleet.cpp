#include "tests/support/fleet.hpp"

#include "tests/support/ports.hpp"

namespace redtag::testing {

void FleetStation::point_at(const std::string& url, std::string_view settings) const {
  configure(fmt::format(
      R"({{{} "station_id": "{}", "mqtt": {{"url": "{}", "heartbeat_seconds": {},
          "ca": "keys/ca.pem", "certificate": "keys/station.pem", "key": "keys/station.key",
          "command_key": "keys/command.pub"}}}})",
      settings, id, url, heartbeat_seconds));
}

Fleet::Fleet(std::string_view broker_settings, const Path& hub_folder)
    : hub_folder_(scratch_ / hub_folder), port_(free_port()) {
  const Finished made = run({"init", "--host", "127.0.0.1", "--port", std::to_string(port_)});
  EXPECT_EQ(made.status, 0) << made;
  const Path config = hub_folder_ / "mosquitto.conf";
  // A setting may stand only once.
  std::string merged;
  const std::string generated = read_file(config, 1U << 16U);
  for (std::string_view rest = generated; !rest.empty();) {
    const std::string_view line = take_line(rest);
    const std::string_view name = line.substr(0, line.find(' ') + 1);
    if (name.empty() || !broker_settings.starts_with(name)) merged += fmt::format("{}\n", line);
  }
  replace_file(config, fmt::format("{}\n{}", broker_settings, merged));
  broker_.emplace(config, port_);
  start_hub();
}

std::string Fleet::url(std::uint16_t port) { return fmt::format("ssl://127.0.0.1:{}", port); }

FleetStation& Fleet::enroll(const std::string& id, std::string_view settings,
                            const Arguments& options) {
  FleetStation& station = stations_.emplace_back();
  station.id = id;
  enroll(station, settings, options);
  return station;
}

void Fleet::enroll(FleetStation& station, std::string_view settings, const Arguments& options) {
  Arguments arguments{"enroll", station.id, "--out", station.folder() / "keys"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  const Finished enrolled = run(arguments);
  EXPECT_EQ(enrolled.status, 0) << enrolled;
  station.point_at(url(port_), settings);
}

void Fleet::start_hub() { hub_.emplace(hub_command({"--dir", hub_folder(), "run"})); }

Finished Fleet::stop_hub(int signal_number) {
  Finished finished = hub_->stop(signal_number);
  hub_.reset();
  return finished;
}

Finished Fleet::run(const Arguments& arguments, std::string_view input) const {
  Arguments all = hub_command({"--dir", hub_folder()});
  all.insert(all.end(), arguments.begin(), arguments.end());
  return testing::run(all, input);
}

std::vector<Json> Fleet::rows(const Arguments& arguments, std::string_view input,
                              int status) const {
  return json_rows([&](const Arguments& all) { return run(all, input); }, arguments, status);
}

Json Fleet::view_of(const std::string& id) const {
  for (const Json& row : rows({"stations"})) {
    if (row["station_id"].text() == id) return row;
  }
  return {};
}

::testing::AssertionResult Fleet::drained(FleetStation& station) {
  if (eventually([&] { return station.count("unsynced") == 0; }))
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << station.run({"status"}) << station.agent().err();
}

}  // namespace redtag::testing
