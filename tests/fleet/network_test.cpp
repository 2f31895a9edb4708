#include <atomic>

#include "agent/protocol/ids.hpp"
#include "agent/protocol/messages.hpp"
#include "tests/fleet/fleet_test.hpp"
#include "tests/fleet/meddler.hpp"
#include "tests/support/relay.hpp"

namespace redtag::testing {
namespace {

TEST(Sync, AStationThatWorkedUnenrolledSendsItsHistoryOnTheConfigurationThatEnrollWrote) {
  Fleet fleet;
  FleetStation station;
  station.id = "hangar-1";
  feed(station, cards(1, 500, 100) + "{\xff\n");
  fleet.enroll(station);
  const Process agent(redtag_command(
      {"--config", station.folder() / "keys/redtag.json", "--data", station.data(), "run"}));
  ASSERT_TRUE(eventually([&] { return station.count("unsynced") == 0; })) << agent.err();

  expect_hub_equals(fleet, {&station});
  EXPECT_TRUE(station.row({"status"})["last_synced"]);
  EXPECT_TRUE(fleet.view_of("hangar-1")["online"].flag_or());
  const std::string key = station.rows({"list"}).back()["quarantine_key"].text();
  EXPECT_EQ(fleet.run({"show", key, "--raw"}).out, "{\xff");
  agent.signal(SIGKILL);
  EXPECT_TRUE(eventually([&] { return !fleet.view_of("hangar-1")["online"].flag_or(); }));
}

TEST(Sync, AllArrivesWhenTheHubReturnsToABrokerWithAShortQueue) {
  Fleet fleet("max_queued_messages 10");
  FleetStation& station = fleet.enroll("s1");
  fleet.stop_hub(SIGTERM);
  station.start();
  for (std::uint64_t round = 0; round < 15; ++round) feed(station, cards(round * 100, 200, 100));
  EXPECT_TRUE(link_says(station, "the hub has not answered"));
  EXPECT_EQ(station.count("unsynced"), station.count("sequence"));
  fleet.start_hub();
  ASSERT_TRUE(Fleet::drained(station));
  expect_hub_equals(fleet, {&station});
}

TEST(Sync, ABlackHoleMidDrainFreesNothingAndTheStationReconnects) {
  Fleet fleet;
  Relay relay(fleet.port());
  FleetStation& station = fleet.enroll("s1");
  feed(station, dense_cards(1, 18'000));
  station.point_at(Fleet::url(relay.port()), R"("store": {"max_mb": 1},)");
  relay.throttle(60'000);
  station.start();
  ASSERT_TRUE(eventually([&] { return relay.bytes_to_target() > 100'000; }));
  relay.black_hole();
  ASSERT_TRUE(eventually([&] { return !station.row({"status"})["link"]["connected"].flag_or(); }));

  const std::uint64_t at_hub = fleet.view_of("s1")["synced"].number();
  EXPECT_LT(at_hub, 18'000U);
  EXPECT_LE(station.count("anchor"), at_hub);
  relay.throttle(0);
  relay.heal();
  relay.cut();
  ASSERT_TRUE(Fleet::drained(station));
  EXPECT_EQ(fleet.rows({"ledger"}).size(), 18'000U);
  EXPECT_TRUE(
      eventually([&] { return station.count("anchor") > 0 && station.run({"gate"}).status == 0; }));
}

TEST(Sync, TheBacklogDrainsAfterAReconnectWithNoNewScansThoughItsAckIsSwallowed) {
  Fleet fleet;
  FleetStation& station = fleet.enroll("s1");
  const PublicKey hub_key = PublicKey::from_file(fleet.hub_folder() / "command.pub");
  std::atomic<int> last_acks = 0;
  Meddler meddler(fleet, station, [&](Channel channel, const MqttMessage& message) {
    const bool last =
        channel == Channel::ack &&
        number_of(Ack::from(Envelope::open(message.payload, "s1", hub_key)).held.sequence) > 100;
    return last && ++last_acks == 1 ? std::vector<MqttMessage>() : std::vector{message};
  });
  Relay relay(meddler.port());
  station.point_at(fmt::format("tcp://127.0.0.1:{}", relay.port()));
  station.start();
  ASSERT_TRUE(Fleet::drained(station));
  relay.black_hole();
  feed(station, cards(1, 100, 10));
  relay.heal();
  relay.cut();
  ASSERT_TRUE(Fleet::drained(station));
  EXPECT_GE(relay.connections_accepted(), 2U);
  EXPECT_GE(last_acks, 2);
  expect_hub_equals(fleet, {&station});
}

TEST(Sync, CountsStayExactWhenMessagesAreDelayedRepeatedAndReordered) {
  Fleet fleet;
  FleetStation& station = fleet.enroll("s1");
  std::mt19937 random(7);
  std::vector<MqttMessage> delayed;
  Meddler meddler(fleet, station, [&](Channel, const MqttMessage& message) {
    for (auto copies = 1 + random() % 3; copies > 0; --copies) delayed.push_back(message);
    std::ranges::shuffle(delayed, random);
    std::vector<MqttMessage> released;
    for (auto count = random() % 6; count > 0 && !delayed.empty(); --count, delayed.pop_back()) {
      released.push_back(delayed.back());
    }
    return released;
  });
  station.point_at(meddler.url(), kLenient);
  station.start();
  for (std::uint64_t round = 0; round < 25; ++round) feed(station, cards(round * 10, 100, 3));
  ASSERT_TRUE(Fleet::drained(station));
  expect_hub_equals(fleet, {&station});
  EXPECT_EQ(fleet.view_of("s1")["received"].number(), 2500U);
}

class BrokerLimit : public ::testing::TestWithParam<const char*> {};

TEST_P(BrokerLimit, BelowOneRecordStillLetsEverythingThroughOnce) {
  Fleet fleet(GetParam());
  Relay relay(fleet.port());
  FleetStation& station = fleet.enroll("s1");
  station.point_at(Fleet::url(relay.port()));
  std::string large = dense_cards(1, 300);
  std::ranges::replace(large, '\n', ' ');
  feed(station, large + "\n" + dense_cards(1, 2000));
  station.start();
  ASSERT_TRUE(Fleet::drained(station));
  expect_hub_equals(fleet, {&station});
  EXPECT_LT(relay.bytes_to_target(), 1'000'000U);
  EXPECT_GT(fleet.rows({"command", "s1", "diagnose", "--wait", "50"}).at(0).print().size(), 1024U);
}

INSTANTIATE_TEST_SUITE_P(Sync, BrokerLimit,
                         ::testing::Values("max_packet_size 1024", "message_size_limit 1024"),
                         [](const auto& limit) {
                           return limit.index == 0 ? "Announced" : "Unannounced";
                         });

TEST(Sync, TheNextCommandIsAnsweredAfterTheBrokerForgetsEverything) {
  Fleet fleet;
  FleetStation& station = fleet.enroll("s1");
  station.start();
  ASSERT_TRUE(Fleet::drained(station));
  fleet.broker().kill();
  EXPECT_TRUE(link_says(station, "broker"));
  fleet.broker().start();
  fleet.rows({"command", "s1", "halt", "--reason", "inspection", "--wait", "50"});
  EXPECT_EQ(station.run({"gate"}).status, 3);
}

TEST(Sync, AHubThatStartsLaterNeedNotWaitForAHeartbeat) {
  Fleet fleet;
  FleetStation& station = fleet.enroll("s1");
  station.heartbeat_seconds = 3600;
  station.point_at(Fleet::url(fleet.port()));
  fleet.stop_hub(SIGTERM);
  const Path file = fleet.scratch() / "s1.redtag";
  feed(station, card(1));
  station.row({"export", file});
  fleet.rows({"import", file});
  station.row({"ack", file.native() + ".ack"});
  station.start();
  ASSERT_TRUE(eventually([&] { return station.row({"status"})["link"]["connected"].flag_or(); }));
  fleet.start_hub();
  fleet.rows({"command", "s1", "status", "--wait", "50"});
}

TEST(Sync, TheHubEqualsThreeStationsAfterEverythingIsKilledAtRandom) {
  Fleet fleet;
  std::vector<FleetStation*> stations;
  for (const char* id : {"s1", "s2", "s3"}) {
    stations.push_back(&fleet.enroll(id, kLenient));
    stations.back()->start();
  }
  std::mt19937 random(3);
  for (int round = 0; round < 24; ++round) {
    FleetStation& station = *stations[random() % 3];
    Process submit(station.command({"submit", "--quiet", "-"}));
    submit.write(cards(random() % 40, 40, 2) + fmt::format("{{\xfe{}\n", random() % 4));
    submit.close_input();
    std::this_thread::sleep_for(Milliseconds(random() % 150));
    if (const auto victim = random() % 5; victim == 3) {
      fleet.broker().kill();
      fleet.broker().start();
    } else if (victim == 4) {
      fleet.stop_hub(SIGKILL);
      fleet.start_hub();
    } else {
      stations[victim]->stop(SIGKILL);
      stations[victim]->start();
    }
    submit.wait();
  }
  for (FleetStation* station : stations) ASSERT_TRUE(Fleet::drained(*station));
  expect_hub_equals(fleet, {stations.begin(), stations.end()});
  const auto entries = fleet.rows({"list"});
  EXPECT_GT(entries.size(), 30U);
  for (const Json& entry : entries) {
    const std::string key = entry["quarantine_key"].text();
    EXPECT_EQ(quarantine_key(fleet.run({"show", key, "--raw"}).out, {}).hex(), key);
  }
}

}  // namespace
}  // namespace redtag::testing
