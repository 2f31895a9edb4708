#include "platform/mqtt/connection.hpp"

#include <fmt/core.h>
#include <mqtt/async_client.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <mutex>
#include <utility>

namespace redtag {
namespace {

constexpr int kAtLeastOnce = 1;
constexpr int kFirstRefusal = 0x80;  // reason codes from here up are failures

// Paho stops its threads and frees its globals with its last client, and drops its own lock
// meanwhile. A client made in that moment would be left with neither.
std::mutex& lifetime_mutex() {
  static std::mutex mutex;
  return mutex;
}

void tune_socket(int socket) {
  // Without this, a message that follows another waits 40 ms.
  const int on = 1;
  setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);

  // Linux doubles what it is given, for its own bookkeeping, and reports the double.
  const int wanted = 2 * int{kMaxUnansweredBytes};
  int present = 0;
  socklen_t size = sizeof present;
  getsockopt(socket, SOL_SOCKET, SO_SNDBUF, &present, &size);
  if (present < 2 * wanted) setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &wanted, sizeof wanted);
}

// Paho does not show its socket, so this takes each of ours that leads to the broker's port.
void tune_sockets_to(std::uint16_t port) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc/self/fd", error), end;
       !error && entry != end; entry.increment(error)) {
    const auto socket =
        static_cast<int>(parse_unsigned(entry->path().filename().native()).value_or(0));
    sockaddr_in6 peer{};  // the port is at the same place for IPv4
    socklen_t size = sizeof peer;
    if (getpeername(socket, reinterpret_cast<sockaddr*>(&peer), &size) != 0) continue;
    if (ntohs(peer.sin6_port) == port) tune_socket(socket);
  }
}

std::string reason_text(int code) {
  const std::string text = mqtt::exception::reason_code_str(code);
  return text.empty() ? fmt::format("reason {}", code) : text;
}

// Empty unless the broker said no. Paho puts its reason in one code or the other.
std::string refusal_in(const mqtt::token& token) {
  const int code = token.get_type() == mqtt::token::CONNECT ? token.get_return_code()
                                                            : int{token.get_reason_code()};
  return code >= kFirstRefusal && code != mqtt::MQTTPP_V3_CODE ? reason_text(code) : "";
}

mqtt::ssl_options tls_settings(const MqttOptions& options) {
  mqtt::ssl_options tls;
  tls.set_trust_store(options.ca);
  tls.set_key_store(options.certificate);
  tls.set_private_key(options.key);
  tls.set_enable_server_cert_auth(true);
  tls.set_verify(true);  // the host name, which Paho does not check unless asked
  return tls;
}

class PahoConnection final : public Connection, private mqtt::iaction_listener {
 public:
  PahoConnection(const MqttOptions& options, const BrokerUrl& broker, ConnectionEvents& events)
      : options_(options), broker_(broker), events_(events) {}

  ~PahoConnection() override {
    const std::lock_guard lock(lifetime_mutex());
    client_.reset();
  }

  void connect(const std::string& client_id, const std::optional<MqttMessage>& will) {
    guarded([&] {
      const std::lock_guard lock(lifetime_mutex());
      client_.emplace((broker_.tls ? "ssl://" : "tcp://") + broker_.address(), client_id,
                      mqtt::create_options(MQTTVERSION_5));
      set_handlers();

      mqtt::connect_options settings;
      settings.set_mqtt_version(MQTTVERSION_5);
      settings.set_clean_start(true);
      settings.set_keep_alive_interval(options_.keep_alive);
      if (broker_.tls) settings.set_ssl(tls_settings(options_));
      if (will) settings.set_will({will->topic, will->payload, kAtLeastOnce, will->retain});
      settings.set_properties({{mqtt::property::MAXIMUM_PACKET_SIZE,
                                static_cast<std::int32_t>(options_.max_incoming_packet)}});
      // Paho's copy still points at the properties of `settings`, so it must not be moved from.
      client_->connect(settings, nullptr, *this);
    });
  }

  void publish(MqttMessage message) override {
    guarded([&] {
      client_->publish(mqtt::make_message(std::move(message.topic), std::move(message.payload),
                                          kAtLeastOnce, message.retain),
                       nullptr, *this);
    });
  }

 private:
  // Paho reports by exception, and one that escapes a callback ends the process.
  template <typename Work>
  void guarded(Work work) {
    try {
      work();
    } catch (const mqtt::exception& error) {
      events_.ended(error.get_return_code() == MQTTASYNC_DISCONNECTED ? "" : error.what());
    } catch (const std::exception& error) {
      events_.ended(error.what());
    }
  }

  void set_handlers() {
    client_->set_connection_lost_handler([this](const std::string&) { events_.ended(""); });
    client_->set_disconnected_handler([this](const mqtt::properties&, mqtt::ReasonCode code) {
      events_.ended("the broker ended the connection: " + reason_text(code));
    });
    client_->set_message_callback([this](const mqtt::const_message_ptr& message) {
      guarded([&] {
        events_.arrived({message->get_topic(), message->get_payload(), message->is_retained()});
      });
    });
  }

  void on_success(const mqtt::token& token) override {
    guarded([&] {
      if (token.get_type() == mqtt::token::PUBLISH) return published(token);
      if (token.get_type() == mqtt::token::CONNECT) connected(token.get_connect_response());
      subscribe_next();
    });
  }

  void on_failure(const mqtt::token& token) override {
    guarded([&] {
      const std::string refusal = refusal_in(token);
      if (refusal.empty()) return events_.ended("");
      if (token.get_type() == mqtt::token::PUBLISH) return published(token);
      const std::string what = token.get_type() == mqtt::token::CONNECT
                                   ? "the connection"
                                   : "a subscription to " + (*token.get_topics())[0];
      events_.ended(fmt::format("the broker refused {}: {}", what, refusal));
    });
  }

  void connected(const mqtt::connect_response& response) {
    const mqtt::properties& properties = response.get_properties();
    if (properties.contains(mqtt::property::MAXIMUM_PACKET_SIZE)) {
      limits_.max_packet_size =
          mqtt::get<std::uint32_t>(properties, mqtt::property::MAXIMUM_PACKET_SIZE);
    }
    if (properties.contains(mqtt::property::RECEIVE_MAXIMUM)) {
      limits_.max_unanswered = std::clamp<std::size_t>(
          mqtt::get<std::uint16_t>(properties, mqtt::property::RECEIVE_MAXIMUM), 1,
          limits_.max_unanswered);
    }
    tune_sockets_to(broker_.port);
  }

  // One at a time, because only then does Paho treat a refusal as a failure.
  void subscribe_next() {
    if (subscribed_ == options_.subscriptions.size()) return events_.ready(limits_);
    client_->subscribe(options_.subscriptions[subscribed_++], kAtLeastOnce, nullptr, *this);
  }

  void published(const mqtt::token& token) {
    const auto message = dynamic_cast<const mqtt::delivery_token&>(token).get_message();
    events_.answered(message->get_topic(), message->get_payload().size(), refusal_in(token));
  }

  const MqttOptions& options_;
  const BrokerUrl& broker_;
  ConnectionEvents& events_;
  BrokerLimits limits_;
  std::size_t subscribed_ = 0;
  std::optional<mqtt::async_client> client_;
};

}  // namespace

std::unique_ptr<Connection> open_connection(const MqttOptions& options, const BrokerUrl& broker,
                                            const std::string& client_id,
                                            const std::optional<MqttMessage>& last_will,
                                            ConnectionEvents& events) {
  auto connection = std::make_unique<PahoConnection>(options, broker, events);
  connection->connect(client_id, last_will);
  return connection;
}

}  // namespace redtag
