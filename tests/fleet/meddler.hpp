#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "agent/protocol/topics.hpp"
#include "platform/mqtt/mqtt_client.hpp"
#include "tests/support/fleet.hpp"

namespace redtag::testing {

// Stands between one station and the fleet's broker, to lose, repeat and reorder whole messages.
// The station talks to an open broker of the meddler's own.
class Meddler {
 public:
  // Gives the messages to pass on in place of this one. It runs on the meddler's thread.
  using Mischief = std::function<std::vector<MqttMessage>(Channel, MqttMessage)>;

  Meddler(Fleet& fleet, const FleetStation& station, Mischief mischief = {});
  ~Meddler();

  // For the station's configuration.
  std::string url() const { return near_broker_.url(); }
  std::uint16_t port() const { return near_broker_.port(); }
  // As if the hub had published it.
  void tell_station(Channel channel, const std::string& payload, bool retain = false);
  // What has come on a channel so far.
  std::vector<std::string> heard(Channel channel);

 private:
  void post(std::function<void()> work);
  void pass_on(const std::string& topic, const std::string& payload);

  std::string station_;
  Mischief mischief_;
  Scratch scratch_;
  Broker near_broker_{scratch_};
  std::mutex mutex_;
  std::deque<std::function<void()>> work_;
  std::vector<std::pair<Channel, std::string>> heard_;
  std::atomic<int> connections_ = 0;
  std::optional<MqttClient> near_;
  std::optional<MqttClient> far_;
  std::jthread thread_;
};

}  // namespace redtag::testing
