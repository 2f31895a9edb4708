#include "platform/mqtt/mqtt_client.hpp"

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <random>
#include <utility>

#include "platform/clock.hpp"
#include "platform/error.hpp"
#include "platform/log.hpp"
#include "platform/mqtt/connection.hpp"
#include "platform/mqtt/diagnosis.hpp"

namespace redtag {
namespace {

constexpr Milliseconds kFirstPause{100};
constexpr Milliseconds kLongestPause{10'000};
// A connection that ends sooner counts as a failure, so that being thrown out makes no storm.
constexpr Milliseconds kSettledAfter{1000};
constexpr std::chrono::seconds kShortestAttempt{5};
constexpr Milliseconds kFarewellTime{500};
constexpr Milliseconds kLongestDestruction{3000};
// What a waiting message costs besides its bytes, so that empty ones are bounded too.
constexpr std::size_t kBookkeeping = 256;

std::size_t weight_of(std::string_view topic, std::size_t payload_size) {
  return topic.size() + payload_size + kBookkeeping;
}

}  // namespace

// Does all that can block, on a thread of its own. Three kinds of thread meet here under `mutex_`:
// the owner's, this one and Paho's. Paho is never called with `mutex_` held.
class MqttClient::Worker final : public ConnectionEvents,
                                 public std::enable_shared_from_this<Worker> {
 public:
  Worker(MqttOptions options, Post post, MqttHandlers handlers)
      : options_(std::move(options)),
        broker_(check_broker_url(options_.url)),
        client_id_(options_.client_id_prefix + "-" + to_hex(random_bytes(6))),
        post_(std::move(post)),
        handlers_(std::move(handlers)) {
    if (broker_.tls &&
        (options_.ca.empty() || options_.certificate.empty() || options_.key.empty())) {
      fail(Fault::usage, "TLS to {} needs an authority, a certificate and a key",
           broker_.address());
    }
    // Paho would send everything to a web proxy named here, loopback included, and has no switch.
    unsetenv("http_proxy");
    unsetenv("https_proxy");
  }

  void run() {
    std::random_device random;
    Milliseconds pause = kFirstPause;
    Lock lock(mutex_);
    while (ask_for_will(lock)) {
      if (attempt(lock) >= kSettledAfter) pause = kFirstPause;
      std::uniform_int_distribution jitter(pause.count() / 2, pause.count());
      changed_.wait_for(lock, std::max(Milliseconds(jitter(random)), kFirstPause),
                        [&] { return stopping(); });
      pause = std::min(pause * 2, kLongestPause);
    }
    finished_ = true;
    changed_.notify_all();
  }

  // Whether the thread ended in time.
  bool stop() {
    Lock lock(mutex_);
    stop_.request_stop();
    changed_.notify_all();
    return changed_.wait_for(lock, kLongestDestruction, [&] { return finished_; });
  }

  bool sending() {
    const Lock lock(mutex_);
    return session_.outgoing_bytes > 0;
  }

  bool publish(MqttMessage message) {
    const Lock lock(mutex_);
    if (!session_.is_up() || session_.outgoing_bytes >= options_.max_outgoing_bytes ||
        message.payload.size() > max_mqtt_payload(session_.limits.max_packet_size, message.topic)) {
      return false;
    }
    enqueue(std::move(message));
    return true;
  }

  void ready(const BrokerLimits& limits) override {
    const Lock lock(mutex_);
    if (session_.ending) return;
    session_.ready = true;
    session_.limits = limits;
    tell(handlers_.on_connected, limits.max_packet_size);
    for (MqttMessage& message : std::exchange(session_.early, {})) deliver(std::move(message));
    changed_.notify_all();
  }

  void ended(std::string reason) override {
    const Lock lock(mutex_);
    if (!session_.ending) session_.ending = std::move(reason);
    changed_.notify_all();
  }

  void arrived(MqttMessage message) override {
    const Lock lock(mutex_);
    if (session_.ending || message.payload.size() > options_.max_incoming_packet) return;
    if (incoming_bytes_ >= options_.max_incoming_bytes) {
      if (std::exchange(dropping_, true)) return;
      on_owner([] { log(LogLevel::warning, "mqtt.dropped", "messages came too fast to keep"); });
      return;
    }
    incoming_bytes_ += weight_of(message.topic, message.payload.size());
    if (session_.ready) return deliver(std::move(message));
    session_.early.push_back(std::move(message));
  }

  void answered(const std::string& topic, std::size_t payload_size, std::string refusal) override {
    const Lock lock(mutex_);
    --session_.unanswered;
    session_.unanswered_bytes -= weight_of(topic, payload_size);
    session_.outgoing_bytes -= weight_of(topic, payload_size);
    if (!refusal.empty()) tell(handlers_.on_rejected, topic, std::move(refusal));
    if (!session_.outbox.empty() || stopping()) changed_.notify_all();
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  // What belongs to one attempt.
  struct Session {
    bool ready = false;
    std::optional<std::string> ending;
    BrokerLimits limits;
    std::vector<MqttMessage> early;  // arrived before the last subscription stood
    std::deque<MqttMessage> outbox;
    std::size_t unanswered = 0;
    std::size_t unanswered_bytes = 0;
    std::size_t outgoing_bytes = 0;  // those and the outbox

    bool is_up() const { return ready && !ending; }
    bool can_send() const {
      return !outbox.empty() && unanswered < limits.max_unanswered &&
             unanswered_bytes < kMaxUnansweredBytes;
    }
  };

  bool stopping() const { return stop_.stop_requested(); }

  // Needs `mutex_`, so that `post_` is not used once the owner has stopped us.
  void on_owner(std::function<void()> work) {
    if (stopping()) return;
    post_([self = shared_from_this(), work = std::move(work)] {
      if (!self->stopping()) work();
    });
  }

  template <typename Handler, typename... Values>
  void tell(const Handler& handler, Values... values) {
    if (handler) on_owner([&handler, ... values = std::move(values)] { handler(values...); });
  }

  void deliver(MqttMessage message) {
    on_owner([this, message = std::move(message)] {
      {
        const Lock lock(mutex_);
        incoming_bytes_ -= weight_of(message.topic, message.payload.size());
        if (incoming_bytes_ == 0) dropping_ = false;
      }
      if (handlers_.on_message) {
        handlers_.on_message(message.topic, message.payload, message.retain);
      }
    });
  }

  void enqueue(MqttMessage message) {
    session_.outgoing_bytes += weight_of(message.topic, message.payload.size());
    session_.outbox.push_back(std::move(message));
    changed_.notify_all();
  }

  // False when it is time to stop.
  bool ask_for_will(Lock& lock) {
    has_will_ = false;
    on_owner([this] {
      auto will = options_.last_will ? options_.last_will() : std::nullopt;
      const Lock owner_lock(mutex_);
      will_ = std::move(will);
      has_will_ = true;
      changed_.notify_all();
    });
    changed_.wait(lock, [&] { return stopping() || has_will_; });
    return !stopping();
  }

  // Returns how long it was connected.
  Milliseconds attempt(Lock& lock) {
    session_ = {};
    lock.unlock();
    auto connection = open_connection(options_, broker_, client_id_, will_, *this);
    lock.lock();
    const auto limit = std::max(options_.keep_alive, kShortestAttempt);
    if (!changed_.wait_for(lock, limit,
                           [&] { return stopping() || session_.ready || session_.ending; })) {
      session_.ending = fmt::format("the broker at {} is unreachable: no answer in {} s",
                                    broker_.address(), limit.count());
    }
    const Milliseconds start = system_clock().uptime();
    if (session_.ready) serve(lock, *connection);
    const Milliseconds lasted = system_clock().uptime() - start;

    std::string reason = session_.ending.value_or("");
    session_.ending = reason;
    for (const MqttMessage& message : session_.early) {
      incoming_bytes_ -= weight_of(message.topic, message.payload.size());
    }
    if (reason.empty() && session_.ready) {
      reason = fmt::format("the connection to the broker at {} was lost", broker_.address());
    }
    if (!reason.empty()) tell(handlers_.on_disconnected, reason);

    lock.unlock();
    connection.reset();
    const bool unexplained = reason.empty() && !stopping();
    if (unexplained) reason = diagnose_connection(options_, broker_, stop_.get_token());
    lock.lock();
    if (unexplained) tell(handlers_.on_disconnected, reason);
    return lasted;
  }

  void serve(Lock& lock, Connection& connection) {
    const auto interrupted = [&] { return stopping() || session_.ending; };
    while (!interrupted()) {
      send_waiting(lock, connection);
      changed_.wait(lock, [&] { return interrupted() || session_.can_send(); });
    }
    if (session_.ending) return;
    if (stopping()) return say_farewell(lock, connection);
    session_.ending = "making a new connection to the broker";
  }

  void send_waiting(Lock& lock, Connection& connection) {
    while (session_.is_up() && session_.can_send()) {
      MqttMessage message = std::move(session_.outbox.front());
      session_.outbox.pop_front();
      ++session_.unanswered;
      session_.unanswered_bytes += weight_of(message.topic, message.payload.size());
      lock.unlock();
      connection.publish(std::move(message));
      lock.lock();
    }
  }

  // Paho leaves politely, so the broker would keep the last will to itself.
  void say_farewell(Lock& lock, Connection& connection) {
    if (will_) enqueue(*will_);
    const auto deadline = std::chrono::steady_clock::now() + kFarewellTime;
    const auto done = [&] { return session_.ending || session_.outgoing_bytes == 0; };
    while (changed_.wait_until(lock, deadline, [&] { return done() || session_.can_send(); }) &&
           !done()) {
      send_waiting(lock, connection);
    }
  }

  const MqttOptions options_;
  const BrokerUrl broker_;
  const std::string client_id_;
  const Post post_;
  const MqttHandlers handlers_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::stop_source stop_;
  Session session_;
  std::optional<MqttMessage> will_;
  std::size_t incoming_bytes_ = 0;
  bool has_will_ = false;
  bool dropping_ = false;
  bool finished_ = false;
};

std::size_t max_mqtt_payload(std::size_t max_packet_size, std::string_view topic) {
  // Type 1, length up to 4, topic length 2, packet id 2, property length 1.
  const std::size_t overhead = topic.size() + 10;
  return max_packet_size - std::min(max_packet_size, overhead);
}

MqttClient::MqttClient(MqttOptions options, Post post, MqttHandlers handlers)
    : worker_(std::make_shared<Worker>(std::move(options), std::move(post), std::move(handlers))),
      thread_([worker = worker_] { worker->run(); }) {}

MqttClient::~MqttClient() {
  // A name lookup cannot be interrupted. A worker stuck in one is left to end by itself.
  if (worker_->stop()) {
    thread_.join();
  } else {
    thread_.detach();
  }
}

bool MqttClient::sending() const { return worker_->sending(); }

bool MqttClient::publish(std::string topic, std::string payload, bool retain) {
  return worker_->publish({std::move(topic), std::move(payload), retain});
}

}  // namespace redtag
