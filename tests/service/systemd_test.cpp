#include <gmock/gmock.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <csignal>

#include "tests/cli/expectations.hpp"

namespace redtag::testing {
namespace {

// The agent under a stand-in for systemd's notification socket.
class Supervised : public ::testing::Test {
 protected:
  void SetUp() override {
    const std::string path = station_.folder() / "notify";
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    path.copy(std::data(address.sun_path), sizeof address.sun_path - 1);
    ASSERT_EQ(bind(socket_.descriptor(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
    Arguments command = station_.command({"run"});
    command.insert(command.begin(), {"env", "--ignore-signal=XFSZ", "NOTIFY_SOCKET=" + path,
                                     "WATCHDOG_USEC=200000"});
    agent_.emplace(command);
    ASSERT_EQ(next(), "READY=1") << agent_->err();
  }

  // Empty if nothing comes.
  std::string next(Milliseconds timeout = kPatience) {
    pollfd waiting{socket_.descriptor(), POLLIN, 0};
    if (poll(&waiting, 1, static_cast<int>(timeout.count())) <= 0) return "";
    std::array<char, 256> message{};
    return {message.data(), socket_.read_some(message)};
  }

  std::string next_state() {
    std::string message = "WATCHDOG=1";
    EXPECT_TRUE(eventually([&] { return (message = next()) != "WATCHDOG=1"; }));
    return message;
  }

  void reload(std::string_view config) {
    station_.configure(config);
    agent_->signal(SIGHUP);
    EXPECT_THAT(next_state(), ::testing::StartsWith("RELOADING=1\nMONOTONIC_USEC="));
    EXPECT_EQ(next_state(), "READY=1");
  }

  void limit_files_to(rlim_t bytes) {
    const rlimit limit{bytes, RLIM_INFINITY};
    ASSERT_EQ(prlimit(agent_->pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
  }

  StationProgram station_;
  File socket_{socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), "notify"};
  std::optional<Process> agent_;
};

TEST_F(Supervised, IsReadyOnlyOnceItServesAndSaysWhenItStops) {
  EXPECT_TRUE(exists(station_.data() / "redtag.sock"));
  EXPECT_EQ(next(), "WATCHDOG=1");
  agent_->signal(SIGTERM);
  EXPECT_EQ(next_state(), "STOPPING=1");
  EXPECT_EQ(agent_->wait().status, 0);
}

TEST_F(Supervised, StarvesTheWatchdogWhileCommitsFail) {
  limit_files_to(4096);
  EXPECT_EQ(station_.run({"submit", "-"}, card(1)).status, 1);
  ASSERT_TRUE(eventually([&] { return mentions(agent_->err(), "agent.stalled"); }));
  while (!next({}).empty()) {
  }
  EXPECT_EQ(next(Milliseconds(400)), "");

  limit_files_to(RLIM_INFINITY);
  EXPECT_EQ(next(), "WATCHDOG=1");
  EXPECT_EQ(station_.row({"submit", "-"}, card(1))["verdict"].text(), "accepted");
}

TEST_F(Supervised, ReloadsAndKeepsTheOldConfigurationIfTheNewIsBad) {
  reload(R"({"rules": "part145", "halt": {"window": 50}})");
  EXPECT_EQ(station_.row({"submit", "-"}, card(1, 5))["verdict"].text(), "accepted");

  reload(R"({"rules": "mro-basic", "halt": {"widow": 70}})");
  station_.configure("{}");
  const Json status = station_.row({"status"});
  EXPECT_EQ(status["rules_title"].text(), "part145");
  EXPECT_EQ(status["policy"]["halt"]["window"].number(), 50U);
  EXPECT_TRUE(mentions(status["reload_problem"].text(), "halt.widow"));
  EXPECT_TRUE(mentions(station_.run({"doctor"}).out, "systemctl reload"));

  reload("{}");
  EXPECT_FALSE(station_.row({"status"})["reload_problem"]);
  EXPECT_EQ(station_.row({"submit", "-"}, card(2, 5))["verdict"].text(), "quarantined");
}

TEST_F(Supervised, AReloadKeepsTheHaltAndDropsNoCaller) {
  Process feeder(station_.command({"--json", "submit", "-"}));
  station_.row({"halt", "--reason", "test"});
  for (std::uint64_t order = 0; order < 5; ++order) {
    feeder.write(card(order) + "\n");
    reload(fmt::format(R"({{"poison_limit": {}}})", order + 1));
  }
  EXPECT_EQ(feeder.wait().status, 3);
  EXPECT_EQ(station_.count("held"), 5U);
}

}  // namespace
}  // namespace redtag::testing
