#include "agent/protocol/commands.hpp"
#include "agent/protocol/messages.hpp"
#include "platform/crypto/certificate.hpp"
#include "tests/fleet/fleet_test.hpp"
#include "tests/fleet/meddler.hpp"
#include "tests/support/ports.hpp"

namespace redtag::testing {
namespace {

class Trust : public ::testing::Test {
 protected:
  Path key_file(const Path& name) const { return station_.folder() / "keys" / name; }
  PrivateKey command_key() const {
    return PrivateKey::from_file(fleet_.hub_folder() / "command.key");
  }

  Finished publish_as_station(const std::string& topic, const std::string& payload) const {
    return run({"mosquitto_pub", "-V", "5", "-q", "1", "-h", "127.0.0.1", "-p",
                std::to_string(fleet_.port()), "--cafile", key_file("ca.pem"), "--cert",
                key_file("station.pem"), "--key", key_file("station.key"), "-t", topic, "-m",
                payload});
  }

  // The station's certificate again, from the fleet's authority, ending this long from now.
  void certify_for(Milliseconds life) const {
    const Path hub = fleet_.hub_folder();
    const Time now = system_clock().now();
    const Certificate issued =
        Certificate::from_file(hub / "ca.pem")
            .issue({.common_name = "s1",
                    .not_before = now - std::chrono::days(9),
                    .not_after = now + life},
                   PrivateKey::from_file(key_file("station.key")).public_key(),
                   PrivateKey::from_file(hub / "ca.key"));
    replace_file(key_file("station.pem"), issued.pem());
  }

  Fleet fleet_;
  FleetStation& station_ = fleet_.enroll("s1");
};

TEST_F(Trust, ABrokerUnderAWrongNameIsRefused) {
  Scratch scratch;
  const std::uint16_t port = free_port();
  const Path other = scratch / "hub";
  ASSERT_EQ(run(hub_command({"--dir", other, "init", "--host", "hub.example", "--port",
                             std::to_string(port)}))
                .status,
            0);
  ASSERT_EQ(run(hub_command({"--dir", other, "enroll", "s1", "--out", scratch / "keys"})).status,
            0);
  std::filesystem::copy(
      scratch / "keys", key_file(""),
      std::filesystem::copy_options::overwrite_existing | std::filesystem::copy_options::recursive);
  const Broker broker(
      scratch.write(
          "broker.conf",
          fmt::format(
              "{}listener {} 127.0.0.1\nallow_anonymous true\ncafile {}\ncertfile {}\nkeyfile {}\n",
              geteuid() == 0 ? "user root\n" : "", port, (other / "ca.pem").native(),
              (other / "broker.pem").native(), (other / "broker.key").native())),
      port);
  station_.point_at(Fleet::url(port));
  station_.start();
  EXPECT_TRUE(link_says(station_, "host name")) << station_.run({"status"});
}

TEST_F(Trust, AForeignAuthorityIsRefusedBothWays) {
  Fleet foreign;
  FleetStation& stranger = foreign.enroll("s1");
  stranger.point_at(Fleet::url(fleet_.port()));
  feed(stranger, cards(1, 5));
  stranger.start();
  EXPECT_TRUE(link_says(stranger, "authority")) << stranger.run({"status"});
  replace_file(stranger.folder() / "keys/ca.pem", read_file(key_file("ca.pem"), 1U << 16U));
  EXPECT_TRUE(link_says(stranger, "refused")) << stranger.run({"status"});
  EXPECT_TRUE(fleet_.rows({"ledger"}).empty());
}

TEST_F(Trust, AStationCanWriteOnlyItsOwnTopicsAndOnlyWhatItSigned) {
  fleet_.enroll("s2");
  for (const char* topic : {"redtag/v1/s2/journal", "redtag/v1/s1/ack", "redtag/v1/s1/command"}) {
    EXPECT_TRUE(mentions(publish_as_station(topic, "x").err, "Not authorized")) << topic;
  }
  station_.start();
  ASSERT_TRUE(Fleet::drained(station_));
  publish_as_station("redtag/v1/s1/journal", "not a batch");
  publish_as_station("redtag/v1/s1/status",
                     Status{.session = "x"}.sign("s1", PrivateKey::generate()));
  EXPECT_TRUE(eventually([&] { return fleet_.view_of("s1")["rejected"].number() == 2; }));
  feed(station_, cards(1, 5));
  EXPECT_TRUE(Fleet::drained(station_));
}

TEST_F(Trust, ARevokedStationGetsNoAck) {
  fleet_.rows({"revoke", "s1", "--reason", "stolen"});
  station_.start();
  feed(station_, cards(1, 5));
  EXPECT_TRUE(link_says(station_, "the hub has not answered"));
  EXPECT_TRUE(fleet_.rows({"ledger"}).empty());
}

TEST_F(Trust, BadCommandsAndAcksAreRefusedCountedAndNeverStored) {
  Meddler meddler(fleet_, station_);
  station_.point_at(meddler.url());
  fleet_.stop_hub(SIGTERM);
  station_.start();
  ASSERT_TRUE(eventually([&] { return !meddler.heard(Channel::status).empty(); }));
  const std::string store = read_file(station_.data() / "data.mdb", 1U << 24U);

  SignedCommand halt{.number = 1, .name = "halt", .issuer = "eve", .reason = "none"};
  const std::string good = halt.sign("s1", command_key());
  std::string altered = good;
  altered[good.find('.') + 12] ^= 1;
  std::vector<std::string> bad{
      R"({"number": 1, "name": "halt"})", good.substr(0, good.rfind('.') + 1), altered,
      halt.sign("s1", PrivateKey::generate()), halt.sign("s2", command_key())};
  halt.origin = "another";
  bad.push_back(halt.sign("s1", command_key()));
  for (int round = 0; round < 100; ++round) {
    for (const std::string& command : bad) meddler.tell_station(Channel::command, command);
  }
  const Position head{Sequence{3}, station_.row({"verify"})["hash"].hash<ChainHash>()};
  meddler.tell_station(Channel::ack, Ack{head}.sign("s1", PrivateKey::generate()));
  meddler.tell_station(Channel::ack, Ack{{Sequence{3}, {}}}.sign("s1", command_key()));

  EXPECT_TRUE(eventually(
      [&] { return station_.row({"status"})["link"]["refused_messages"].number() == 601; }));
  EXPECT_EQ(station_.run({"gate"}).status, 0);
  EXPECT_TRUE(store == read_file(station_.data() / "data.mdb", 1U << 24U));
  EXPECT_LT(station_.agent().err().size(), 10'000U);

  EXPECT_TRUE(eventually([&] {
    meddler.tell_station(Channel::command, good);
    return station_.run({"gate"}).status == 3;
  }));
}

// Intake shares its thread with the link, and checking a signature is the dear part of a message.
TEST_F(Trust, AFloodOfForgeriesIsMostlyDroppedUncheckedWhileIntakeGoesOn) {
  constexpr std::uint64_t kWaves = 6;
  constexpr std::uint64_t kForgeriesPerWave = 500;
  Meddler meddler(fleet_, station_);
  station_.point_at(meddler.url());
  station_.start();
  ASSERT_TRUE(Fleet::drained(station_));
  const PrivateKey forger = PrivateKey::generate();
  const std::string forgery =
      SignedCommand{.number = 1, .name = "halt", .issuer = "eve", .reason = "none"}.sign("s1",
                                                                                         forger);

  for (std::uint64_t wave = 1; wave <= kWaves; ++wave) {
    for (std::uint64_t sent = 0; sent < kForgeriesPerWave; ++sent)
      meddler.tell_station(Channel::command, forgery);
    feed(station_, card(wave));
    ASSERT_TRUE(eventually([&] {
      return station_.row({"status"})["link"]["refused_messages"].number() ==
             wave * kForgeriesPerWave;
    }));
  }
  EXPECT_GT(station_.row({"status"})["link"]["unheard_messages"].number(),
            kWaves * kForgeriesPerWave / 2);
  EXPECT_EQ(station_.count("accepted"), kWaves);
  EXPECT_EQ(station_.run({"gate"}).status, 0);
}

TEST_F(Trust, ACertificateIsWarnedOfExpiresAndIsReplacedWithoutARestart) {
  certify_for(std::chrono::days(20));
  station_.start();
  ASSERT_TRUE(Fleet::drained(station_));
  EXPECT_TRUE(mentions(station_.run({"status"}).out, "the certificate expires on"));
  EXPECT_TRUE(eventually(
      [&] { return mentions(fleet_.view_of("s1").print(), "the certificate expires on"); }));

  certify_for(-std::chrono::hours(1));
  fleet_.broker().kill();
  fleet_.broker().start();
  feed(station_, cards(1, 5));
  EXPECT_TRUE(link_says(station_, "expired")) << station_.run({"status"});
  certify_for(std::chrono::days(400));
  EXPECT_TRUE(Fleet::drained(station_));
}

TEST_F(Trust, TheCommandKeyAndTheCertificateAreReplacedRemotelyWithNoGap) {
  certify_for(std::chrono::days(20));
  const PrivateKey old_key = command_key();
  station_.start();
  ASSERT_TRUE(Fleet::drained(station_));
  fleet_.rows({"rotate-key", "--wait", "50"});
  fleet_.rows({"renew", "s1", "--wait", "50"});
  EXPECT_TRUE(station_.row({"status"})["warnings"].elements().empty());

  certify_for(-std::chrono::hours(1));
  fleet_.broker().kill();
  fleet_.broker().start();
  feed(station_, cards(1, 5));
  ASSERT_TRUE(Fleet::drained(station_));
  const Path ack = station_.folder().write("old.ack", Ack{}.sign("s1", old_key));
  EXPECT_TRUE(ends_with(station_.run({"ack", ack}), 1, "sign"));
}

}  // namespace
}  // namespace redtag::testing
