#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "platform/files.hpp"
#include "platform/mqtt/broker_url.hpp"

namespace redtag {

struct MqttMessage {
  std::string topic{};
  std::string payload{};
  bool retain = false;
};

struct MqttOptions {
  std::string url{};
  // PEM files, all three needed for TLS. They are read again at each attempt to connect.
  Path ca{};
  Path certificate{};
  Path key{};
  // A random ending is added, so that two clones of a machine do not evict each other.
  std::string client_id_prefix = "redtag";
  std::vector<std::string> subscriptions{};
  // Asked on the owner's thread before each attempt. The broker publishes it if the connection
  // breaks; the client itself does when it is destroyed.
  std::function<std::optional<MqttMessage>()> last_will{};
  // A link that has gone silent is given up after about twice this.
  std::chrono::seconds keep_alive{15};
  // The broker is told to drop anything larger.
  std::size_t max_incoming_packet = 4U << 20U;
  // Messages that arrive while this much waits for the owner are dropped: senders retry.
  std::size_t max_incoming_bytes = 8U << 20U;
  // `publish` refuses while this much is not yet confirmed by the broker.
  std::size_t max_outgoing_bytes = 8U << 20U;
};

// All run on the owner's thread, and never once the client is destroyed. Each may be left empty.
struct MqttHandlers {
  // The subscriptions stand. Comes before any message of this connection.
  std::function<void(std::size_t max_packet_size)> on_connected{};
  // After a lost connection and after each failed attempt, with a sentence for the administrator.
  std::function<void(const std::string& reason)> on_disconnected{};
  std::function<void(const std::string& topic, const std::string& payload, bool retained)>
      on_message{};
  // The broker answered a publish with a refusal, such as "Not authorized".
  std::function<void(const std::string& topic, const std::string& reason)> on_rejected{};
};

// Queues a closure for the owner's thread. Called from other threads; must not run it at once.
using Post = std::function<void(std::function<void()>)>;

// The largest payload that fits in a packet of `max_packet_size` on `topic`.
std::size_t max_mqtt_payload(std::size_t max_packet_size, std::string_view topic);

// An MQTT 5 client that keeps itself connected, with a clean start each time. What was published
// but not delivered when a connection ends is forgotten: only the receiver can confirm delivery.
class MqttClient {
 public:
  // Throws Fault::usage for a bad URL, or TLS without its files named. Takes http_proxy and
  // https_proxy out of the process's environment.
  MqttClient(MqttOptions options, Post post, MqttHandlers handlers);
  MqttClient(const MqttClient&) = delete;
  MqttClient& operator=(const MqttClient&) = delete;
  // Gives what is queued, and then the last will, half a second to leave.
  ~MqttClient();

  // Queues a message at QoS 1, without blocking. False if there is no connection, too much is
  // waiting, or the message is over the broker's packet size.
  bool publish(std::string topic, std::string payload, bool retain = false);
  // Whether the broker has yet to confirm some of what was published.
  bool sending() const;

 private:
  class Worker;
  std::shared_ptr<Worker> worker_;
  std::thread thread_;
};

}  // namespace redtag
