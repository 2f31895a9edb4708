#include <gmock/gmock.h>

#include <cstdlib>

#include "tests/mqtt/peer.hpp"
#include "tests/support/broker.hpp"
#include "tests/support/ports.hpp"
#include "tests/support/relay.hpp"

// Paho's own account of the memory it holds.
struct PahoHeap {
  std::size_t current_size;
  std::size_t max_size;
};
extern "C" PahoHeap* Heap_get_info();

namespace redtag::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string plain_url(std::uint16_t port) { return "tcp://127.0.0.1:" + std::to_string(port); }

class Client : public ::testing::Test {
 protected:
  Scratch scratch_;
};

TEST_F(Client, CarriesManyMessagesInOrderAndByteForByte) {
  const Broker broker(scratch_);
  Peer peer({.url = broker.url(), .subscriptions = {"a/#", "b"}});
  EXPECT_FALSE(peer->publish("b", "too early"));
  ASSERT_TRUE(peer.connects());
  std::vector<std::string> payloads{"", std::string("\0\xff", 2), random_bytes(1'000'000)};
  while (payloads.size() < 500) payloads.push_back(std::to_string(payloads.size()));
  for (const std::string& payload : payloads) ASSERT_TRUE(peer->publish("b", payload));
  ASSERT_TRUE(peer.receives(payloads.size()));
  for (std::size_t index = 0; index < payloads.size(); ++index) {
    ASSERT_TRUE(peer.messages[index].payload == payloads[index]) << index;
  }
}

TEST_F(Client, SubscribesAgainAfterEachRestartOfTheBroker) {
  Broker broker(scratch_);
  Peer peer({.url = broker.url(), .subscriptions = {"t"}});
  for (std::size_t round = 1; round <= 4; ++round) {
    ASSERT_TRUE(peer.connects(round));
    ASSERT_TRUE(peer->publish("t", "again"));
    ASSERT_TRUE(peer.receives(round));
    broker.kill();
    broker.start();
  }
  EXPECT_THAT(peer.reasons.front(), HasSubstr("was lost"));
}

TEST_F(Client, LeaksNothingWhenCutInTheMiddleOfLargeMessages) {
  const std::size_t held_before = Heap_get_info()->current_size;
  const Broker broker(scratch_);
  Relay relay(broker.port());
  Peer peer(
      {.url = plain_url(relay.port()), .subscriptions = {"t"}, .max_outgoing_bytes = 30'000'000});
  relay.throttle(2'000'000);
  for (std::size_t round = 1; round <= 3; ++round) {
    ASSERT_TRUE(peer.connects(round));
    const std::uint64_t before = relay.bytes_to_target();
    for (int count = 0; count < 20; ++count)
      ASSERT_TRUE(peer->publish("big", std::string(1'000'000, 'x')));
    ASSERT_TRUE(eventually([&] { return relay.bytes_to_target() > before + 300'000; }));
    if (round < 3) relay.cut();
  }
  peer.destroy();
  EXPECT_EQ(Heap_get_info()->current_size, held_before);
}

TEST_F(Client, SaysThatTheBrokerIsUnreachable) {
  Peer peer({.url = plain_url(free_port())});
  EXPECT_THAT(peer.failure(), HasSubstr("is unreachable: Connection refused"));
}

TEST_F(Client, SaysThatTheBrokerRefusedTheConnection) {
  const Broker broker(scratch_, "allow_anonymous false");
  EXPECT_EQ(Peer({.url = broker.url()}).failure(),
            "the broker refused the connection: Not authorized");
}

TEST_F(Client, NoticesABlackHoleAndTheBrokerPublishesTheWill) {
  const Broker broker(scratch_);
  Peer watcher({.url = broker.url(), .subscriptions = {"will"}});
  ASSERT_TRUE(watcher.connects());
  Relay relay(broker.port());
  int attempts = 0;
  Peer peer({.url = plain_url(relay.port()),
             .last_will =
                 [&] {
                   return MqttMessage{"will", std::to_string(++attempts)};
                 },
             .keep_alive = std::chrono::seconds(1)});
  ASSERT_TRUE(peer.connects());
  relay.black_hole();
  ASSERT_TRUE(peer->publish("t", "swallowed"));
  ASSERT_TRUE(eventually([&] { return !peer->publish("t", "swallowed"); }));
  relay.heal();
  ASSERT_TRUE(peer.connects(2));
  ASSERT_TRUE(watcher.receives(1));
  EXPECT_EQ(watcher.messages[0].payload, "1");
  EXPECT_GE(attempts, 2);
}

TEST_F(Client, SendsWhatIsQueuedAndItsWillWhenDestroyed) {
  const Broker broker(scratch_);
  Peer peer({.url = broker.url(), .last_will = [] { return MqttMessage{"will", "gone", true}; }});
  ASSERT_TRUE(peer.connects());
  ASSERT_TRUE(peer->publish("last", "words", true));
  peer.destroy();
  peer.turn();
  EXPECT_TRUE(peer.reasons.empty());

  Peer watcher({.url = broker.url(), .subscriptions = {"last", "will"}});
  ASSERT_TRUE(watcher.receives(2));
  EXPECT_EQ(watcher.messages[0].payload, "words");
  EXPECT_EQ(watcher.messages[1].payload, "gone");
  EXPECT_TRUE(watcher.messages[1].retain);
}

TEST_F(Client, BoundsWhatWaitsToLeaveAndCanBeDestroyedWithIt) {
  const Broker broker(scratch_);
  Relay relay(broker.port());
  Peer peer({.url = plain_url(relay.port()), .max_outgoing_bytes = 10'000'000});
  ASSERT_TRUE(peer.connects());
  relay.black_hole();
  int taken = 0;
  while (taken < 1000 && peer->publish("t", std::string(100'000, 'x'))) ++taken;
  EXPECT_EQ(taken, 100);
}

TEST_F(Client, DropsWhatArrivesPastItsLimits) {
  const Broker broker(scratch_);
  Peer slow({.url = broker.url(),
             .subscriptions = {"t"},
             .max_incoming_packet = 20'000,
             .max_incoming_bytes = 30'000});
  ASSERT_TRUE(slow.connects());
  ASSERT_TRUE(slow->publish("t", std::string(20'001, 'x')));
  for (int count = 0; count < 10; ++count)
    ASSERT_TRUE(slow->publish("t", std::string(10'000, 'x')));
  // Its loop stands still until the broker has answered all of them and one more.
  Peer witness({.url = broker.url(), .subscriptions = {"done"}});
  ASSERT_TRUE(slow->publish("done", "yes", true));
  ASSERT_TRUE(witness.receives(1));

  ASSERT_TRUE(slow.until([&] {
    slow->publish("t", "later");
    return !slow.messages.empty() && slow.messages.back().payload == "later";
  }));
  std::erase_if(slow.messages, [](const MqttMessage& each) { return each.payload == "later"; });
  ASSERT_GE(slow.messages.size(), 3U);
  EXPECT_LT(slow.messages.size(), 10U);
  EXPECT_EQ(slow.messages[0].payload.size(), 10'000U);
}

TEST_F(Client, KeepsWithinTheBrokersPacketSize) {
  const Broker broker(scratch_, "max_packet_size 2000");
  Peer peer({.url = broker.url(), .subscriptions = {"t"}});
  ASSERT_TRUE(peer.connects());
  ASSERT_THAT(peer.packet_sizes, ElementsAre(2000));
  const std::string largest(max_mqtt_payload(2000, "t"), 'x');
  EXPECT_FALSE(peer->publish("t", largest + "x"));
  ASSERT_TRUE(peer->publish("t", largest));
  ASSERT_TRUE(peer.receives(1));
  EXPECT_TRUE(peer.reasons.empty());
}

TEST_F(Client, ReportsAPublishThatTheBrokerRefuses) {
  const Path acl = scratch_.write("acl", "topic readwrite mine\n");
  const Broker broker(scratch_, "message_size_limit 10\nacl_file " + acl.string());
  Peer peer({.url = broker.url(), .subscriptions = {"mine"}});
  ASSERT_TRUE(peer.connects());
  ASSERT_TRUE(peer->publish("theirs", "x"));
  ASSERT_TRUE(peer->publish("mine", "more than ten bytes"));
  ASSERT_TRUE(peer->publish("mine", "x"));
  ASSERT_TRUE(peer.receives(1));
  EXPECT_THAT(peer.rejections, ElementsAre("theirs: Not authorized", "mine: Packet too large"));
}

TEST_F(Client, ReconnectsWhenCutAndEvictsNoClone) {
  const Broker broker(scratch_);
  Relay relay(broker.port());
  Peer clone({.url = broker.url()});
  ASSERT_TRUE(clone.connects());
  Peer peer({.url = plain_url(relay.port())});
  ASSERT_TRUE(peer.connects());
  relay.cut();
  ASSERT_TRUE(peer.connects(2));
  EXPECT_EQ(relay.connections_accepted(), 2U);
  clone.turn();
  EXPECT_TRUE(clone.reasons.empty());
}

TEST_F(Client, GoesThroughNoWebProxy) {
  const Broker broker(scratch_);
  const Relay proxy(broker.port());
  setenv("http_proxy", ("http://127.0.0.1:" + std::to_string(proxy.port())).c_str(), 1);
  EXPECT_EQ(Peer({.url = broker.url()}).failure(), "it did not fail");
  EXPECT_EQ(proxy.connections_accepted(), 0U);
  unsetenv("http_proxy");
}

}  // namespace
}  // namespace redtag::testing
