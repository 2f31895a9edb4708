#pragma once

#include <gtest/gtest.h>

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/broker.hpp"
#include "tests/support/station_program.hpp"

namespace redtag::testing {

// A station as `redtag-hub enroll` sets it up.
struct FleetStation : StationProgram {
  std::string id;
  // Short, so that going offline shows soon.
  unsigned heartbeat_seconds = 1;

  // Writes its configuration anew. `settings` is further members, each followed by a comma.
  void point_at(const std::string& url, std::string_view settings = {}) const;
};

// The real hub, and a real Mosquitto on the configuration that `redtag-hub init` wrote.
class Fleet {
 public:
  // Both are running on return. `broker_settings` are added to that configuration. A relative
  // `hub_folder` is in the fleet's scratch folder.
  explicit Fleet(std::string_view broker_settings = {}, const Path& hub_folder = "hub");

  Path hub_folder() const { return hub_folder_; }
  const Scratch& scratch() const { return scratch_; }
  Broker& broker() { return *broker_; }
  std::uint16_t port() const { return port_; }
  static std::string url(std::uint16_t port);

  // Not yet started.
  FleetStation& enroll(const std::string& id, std::string_view settings = {},
                       const Arguments& options = {});
  void enroll(FleetStation& station, std::string_view settings = {}, const Arguments& options = {});

  void start_hub();
  Finished stop_hub(int signal_number);
  std::string hub_log() const { return hub_ ? hub_->err() : ""; }
  Process& hub_process() { return *hub_; }

  Finished run(const Arguments& arguments, std::string_view input = {}) const;
  // With --json. Fails the test unless the exit status is `status`.
  std::vector<Json> rows(const Arguments& arguments, std::string_view input = {},
                         int status = 0) const;
  // The station's row in `redtag-hub stations`.
  Json view_of(const std::string& id) const;

  // Waits until the hub has acked all that the station has.
  static ::testing::AssertionResult drained(FleetStation& station);

 private:
  Scratch scratch_;
  Path hub_folder_;
  std::uint16_t port_;
  std::optional<Broker> broker_;
  std::optional<Process> hub_;
  std::deque<FleetStation> stations_;
};

}  // namespace redtag::testing
