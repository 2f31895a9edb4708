#pragma once

#include <string>

#include "agent/config/config.hpp"
#include "agent/protocol/messages.hpp"
#include "platform/loop/event_loop.hpp"
#include "platform/mqtt/mqtt_client.hpp"

namespace redtag {

// All the link that a station without a usable store can have: a heartbeat that carries `report`.
// It names no journal, and listens to nothing.
class DistressCall {
 public:
  // Throws if the station's keys cannot be read.
  DistressCall(EventLoop& loop, const Config& config, std::string report);

 private:
  std::string begin_session();
  void beat();

  const Config& config_;
  PrivateKey key_;
  Status status_;
  Timer timer_;
  MqttClient client_;
};

}  // namespace redtag
