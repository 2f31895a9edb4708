#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "platform/mqtt/mqtt_client.hpp"
#include "tests/support/eventually.hpp"

namespace redtag::testing {

// A client with an event loop that turns only while the test waits, and a note of all it was told.
class Peer {
 public:
  explicit Peer(MqttOptions options) {
    client_ = std::make_unique<MqttClient>(
        std::move(options),
        [this](std::function<void()> work) {
          const std::lock_guard lock(mutex_);
          posted_.push_back(std::move(work));
        },
        MqttHandlers{
            .on_connected = [this](std::size_t size) { packet_sizes.push_back(size); },
            .on_disconnected = [this](const std::string& reason) { reasons.push_back(reason); },
            .on_message =
                [this](const std::string& topic, const std::string& payload, bool retained) {
                  if (packet_sizes.empty()) ADD_FAILURE() << "a message before the connection";
                  messages.push_back({topic, payload, retained});
                },
            .on_rejected =
                [this](const std::string& topic, const std::string& reason) {
                  rejections.push_back(topic + ": " + reason);
                }});
  }

  MqttClient* operator->() { return client_.get(); }
  void destroy() { client_.reset(); }

  void turn() {
    std::unique_lock lock(mutex_);
    const auto due = std::exchange(posted_, {});
    lock.unlock();
    for (const auto& work : due) work();
  }

  template <typename Predicate>
  [[nodiscard]] bool until(Predicate holds) {
    return eventually([&] {
      turn();
      return holds();
    });
  }

  [[nodiscard]] bool connects(std::size_t times = 1) {
    return until([&] { return packet_sizes.size() >= times; });
  }
  [[nodiscard]] bool receives(std::size_t count) {
    return until([&] { return messages.size() >= count; });
  }
  // Why the first attempt failed.
  std::string failure() {
    const bool failed = until([&] { return !reasons.empty() || !packet_sizes.empty(); });
    return failed && packet_sizes.empty() ? reasons.front() : "it did not fail";
  }

  std::vector<std::size_t> packet_sizes;
  std::vector<std::string> reasons;
  std::vector<MqttMessage> messages;
  std::vector<std::string> rejections;

 private:
  std::mutex mutex_;
  std::vector<std::function<void()>> posted_;
  std::unique_ptr<MqttClient> client_;
};

}  // namespace redtag::testing
