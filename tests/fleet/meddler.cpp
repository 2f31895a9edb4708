#include "tests/fleet/meddler.hpp"

namespace redtag::testing {

Meddler::Meddler(Fleet& fleet, const FleetStation& station, Mischief mischief)
    : station_(station.id), mischief_(std::move(mischief)) {
  const auto topic = [&](Channel channel) { return topic_of(station_, channel); };
  const Post poster = [this](std::function<void()> work) { post(std::move(work)); };
  const MqttHandlers handlers{
      .on_connected = [this](std::size_t) { ++connections_; },
      .on_message = [this](const std::string& on, const std::string& payload,
                           bool) { pass_on(on, payload); }};
  near_.emplace(MqttOptions{.url = url(),
                            .subscriptions = {topic(Channel::journal), topic(Channel::status),
                                              topic(Channel::result), topic(Channel::page)}},
                poster, handlers);
  far_.emplace(MqttOptions{.url = Fleet::url(fleet.port()),
                           .ca = station.folder() / "keys/ca.pem",
                           .certificate = station.folder() / "keys/station.pem",
                           .key = station.folder() / "keys/station.key",
                           .subscriptions = {topic(Channel::ack), topic(Channel::command)}},
               poster, handlers);
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::unique_lock lock(mutex_);
      const auto due = std::exchange(work_, {});
      lock.unlock();
      for (const auto& work : due) work();
      std::this_thread::sleep_for(Milliseconds(2));
    }
  });
  EXPECT_TRUE(eventually([this] { return connections_ >= 2; }));
}

Meddler::~Meddler() = default;

void Meddler::post(std::function<void()> work) {
  const std::lock_guard lock(mutex_);
  work_.push_back(std::move(work));
}

void Meddler::pass_on(const std::string& topic, const std::string& payload) {
  const Channel heard_on = Topic::parse(topic)->channel;
  {
    const std::lock_guard lock(mutex_);
    heard_.emplace_back(heard_on, payload);
  }
  const MqttMessage original{topic, payload};
  for (const MqttMessage& message :
       mischief_ ? mischief_(heard_on, original) : std::vector{original}) {
    const Channel channel = Topic::parse(message.topic)->channel;
    (channel == Channel::ack || channel == Channel::command ? near_ : far_)
        ->publish(message.topic, message.payload);
  }
}

void Meddler::tell_station(Channel channel, const std::string& payload, bool retain) {
  post([=, this] { near_->publish(topic_of(station_, channel), payload, retain); });
}

std::vector<std::string> Meddler::heard(Channel channel) {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> payloads;
  for (const auto& [on, payload] : heard_) {
    if (on == channel) payloads.push_back(payload);
  }
  return payloads;
}

}  // namespace redtag::testing
