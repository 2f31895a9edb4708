// The limits on what reaches a running hub: from a station, from a file and at the console.

#include "agent/protocol/messages.hpp"
#include "agent/protocol/topics.hpp"
#include "tests/cli/expectations.hpp"
#include "tests/limits/bomb.hpp"
#include "tests/limits/memory_cap.hpp"
#include "tests/support/fleet.hpp"

namespace redtag::testing {
namespace {

class Hub : public ::testing::Test {
 protected:
  Path key_file(const Path& name) const { return station_.folder() / "keys" / name; }
  PrivateKey station_key() const { return PrivateKey::from_file(key_file("station.key")); }

  void expect_rejected(Channel channel, std::string_view message, std::string_view complaint) {
    run({"mosquitto_pub", "-q", "1", "-h", "127.0.0.1", "-p", std::to_string(fleet_.port()),
         "--cafile", key_file("ca.pem"), "--cert", key_file("station.pem"), "--key",
         key_file("station.key"), "-t", topic_of("s1", channel), "--stdin-file"},
        message);
    EXPECT_TRUE(eventually([&] { return mentions(fleet_.hub_log(), complaint); }))
        << complaint << fleet_.hub_log();
  }

  void SetUp() override {
    ASSERT_TRUE(eventually([&] { return mentions(fleet_.hub_log(), "hub.connected"); }));
  }

  Fleet fleet_;
  FleetStation& station_ = fleet_.enroll("s1");
  MemoryCap cap_{fleet_.hub_process(), kHubMemory};
};

TEST_F(Hub, ABombFromAStationOrInAFile) {
  for (const auto& [declared, complaint] : kBombs) {
    const Bomb bomb(declared);
    const Batch batch{.origin = "j", .journal = "j", .end = bomb.end(), .anchor = true};
    expect_rejected(Channel::journal, batch.sign("s1", station_key(), bomb.block), complaint);
    const Path file = station_.folder().write("bomb", bomb.exported());
    const Arguments import = hub_command({"--dir", fleet_.hub_folder(), "import", file});
    EXPECT_TRUE(ends_with(run_capped(import, {}, kHubMemory), 1, complaint));
  }
}

TEST_F(Hub, Messages) {
  expect_rejected(Channel::status, std::string(3 * kMiB + 1, 't'), "larger than 3,145,728 bytes");
  expect_rejected(Channel::journal, "piece a 0 200000\n", "larger than 17,825,792 bytes");
  const Status status{.report = R"({"a":")" + std::string(65'529, 'r') + "\"}"};
  expect_rejected(Channel::status, status.sign("s1", station_key()), "larger than 65,536 bytes");
  const Batch batch{.origin = std::string(65, 'j')};
  expect_rejected(Channel::journal, batch.sign("s1", station_key()), "too long for an id");
}

TEST_F(Hub, TheConsole) {
  fleet_.rows({"user", "add", "ann", "--role", "engineer", "--generate"});
  const std::string token = fleet_.rows({"token", "add", "ann"}).at(0)["token"].text();
  const std::string api = std::string(trimmed(fleet_.run({"console-url"}).out)) + "api/v1/";
  for (const auto& [path, body, complaint] : std::vector<std::array<std::string, 3>>{
           {"redrive", std::string(4 * kMiB + 1, ' '), "4,194,304 bytes"},
           {"redrive", '[' + times(10'000, "0,") + "0]", "10,000 values"},
           {"entries/ab/check", R"({"records":[)" + times(1000, R"("1",)") + R"("1"]})",
            "1000 rec"}}) {
    const Finished answer =
        run({"curl", "-sS", "--noproxy", "*", "--oauth2-bearer", token, "--json", "@-", api + path},
            body);
    EXPECT_TRUE(mentions(answer.out, complaint)) << answer;
  }
}

TEST_F(Hub, Names) {
  for (const auto& [arguments, complaint] : std::vector<std::pair<Arguments, std::string>>{
           {{"user", "add", std::string(65, 'n'), "--generate"}, "1 to 64 bytes"},
           {{"token", "add", "ann", "--label", std::string(201, 'l')}, "200 bytes"},
           {{"command", "s1", "halt", "--reason", std::string(1001, 'r')}, "1,000 bytes"},
           {{"audit", "--tail", std::string(1001, 't')}, "1,000 bytes"}}) {
    EXPECT_TRUE(ends_with(fleet_.run(arguments), 2, complaint));
  }
  EXPECT_TRUE(ends_with(fleet_.run({"user", "add", "bo"}, std::string(1025, 'p')), 2, "to 1024"));
}

}  // namespace
}  // namespace redtag::testing
