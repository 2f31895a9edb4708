#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "platform/mqtt/mqtt_client.hpp"

namespace redtag {

// Hand Paho a message only while less than this is unanswered, which the socket always has room
// for. What waits inside Paho behind a full socket is leaked if the connection then ends.
inline constexpr std::size_t kMaxUnansweredBytes = 128U << 10U;

struct BrokerLimits {
  std::size_t max_packet_size = 268'435'455;  // the protocol's own
  // Hand Paho no more than this at a time. It throws at 100. Past the broker's receive maximum it
  // holds messages back, and then takes up to a second to notice that there is room again.
  std::size_t max_unanswered = 64;
};

// Told from Paho's threads, under a lock that the whole process shares: note it and return.
class ConnectionEvents {
 public:
  virtual ~ConnectionEvents() = default;

  // Connected and subscribed.
  virtual void ready(const BrokerLimits& limits) = 0;
  // `reason` is empty when Paho does not know why. May be told more than once.
  virtual void ended(std::string reason) = 0;
  virtual void arrived(MqttMessage message) = 0;
  // The broker answered a publish. `refusal` is empty if it took it.
  virtual void answered(const std::string& topic, std::size_t payload_size,
                        std::string refusal) = 0;
};

// One Paho client, for one attempt: a used one does not always get back in after a broker's
// restart. Making and destroying it may block. No event follows its destruction.
class Connection {
 public:
  virtual ~Connection() = default;
  virtual void publish(MqttMessage message) = 0;
};

// Starts connecting. A failure is an event, never an exception.
std::unique_ptr<Connection> open_connection(const MqttOptions& options, const BrokerUrl& broker,
                                            const std::string& client_id,
                                            const std::optional<MqttMessage>& last_will,
                                            ConnectionEvents& events);

}  // namespace redtag
