#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "platform/mqtt/mqtt_client.hpp"

namespace redtag {

// Told from Paho's threads, under a lock that the whole process shares: note it and return.
class ConnectionEvents {
 public:
  virtual ~ConnectionEvents() = default;

  // Connected and subscribed.
  virtual void ready(std::size_t max_packet_size) = 0;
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
