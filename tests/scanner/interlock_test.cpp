#include "tests/scanner/site.hpp"

namespace redtag::testing {
namespace {

class InterlockTest : public Site {
 protected:
  InterlockTest() { use_hooks(); }

  void use_hooks(std::string_view more = "") const {
    station.configure(fmt::format(R"({{{} "interlock": {{
        "on_halt": ["sh", "-c", "echo halt >> told; printf %s \"$REDTAG_CAUSE\" > cause"],
        "on_resume": ["sh", "-c", "echo resume >> told"]}}}})",
                                  more));
  }
  Json interlock() const { return station.row({"status"})["interlock"]; }

  bool alive(const Path& pid_file) const {
    const std::string state = text(Path("/proc") / trimmed(text(pid_file)) / "stat");
    return !state.empty() && state.find(") Z ") == std::string::npos;
  }
  bool started(const Path& pid_file) const {
    return eventually([&] { return text(pid_file).ends_with('\n'); }) && alive(pid_file);
  }
  bool ends(const Path& pid_file) const {
    return eventually([&] {
      try {
        return !alive(pid_file);
      } catch (const Error&) {
        return true;
      }
    });
  }
};

TEST_F(InterlockTest, CommandsWithNoAgentSetTheGateAndRunTheHooks) {
  station.rows({"submit", "-"}, cards(1, 1));
  EXPECT_EQ(text("data/gate"), "scan\n");
  station.row({"halt", "--reason", "$(touch run) `x`"});
  EXPECT_EQ(text("data/gate"), "stop\n");
  EXPECT_EQ(text("cause"), "$(touch run) `x`");
  EXPECT_EQ(interlock().print(), R"({"asked":"halt","confirmed":true})");
  halt();
  resume();
  EXPECT_EQ(text("data/gate"), "scan\n");
  station.rows({"submit", "-"}, cards(2, 30, 1), 3);
  EXPECT_EQ(text("data/gate"), "stop\n");
  EXPECT_THAT(text("cause"), HasSubstr("ata_chapter"));
  EXPECT_EQ(text("told"), "halt\nresume\nhalt\n");
}

TEST_F(InterlockTest, TheAgentAssertsTheStateAtEachStart) {
  station.start();
  ASSERT_TRUE(comes_to_say("told", "resume\n"));
  halt();
  EXPECT_EQ(text("data/gate"), "stop\n");
  ASSERT_TRUE(eventually([&] { return interlock()["confirmed"].flag_or(); }));
  station.stop(SIGKILL);
  station.start();
  EXPECT_TRUE(comes_to_say("told", "resume\nhalt\nhalt\n"));
}

TEST_F(InterlockTest, AHookThatHangsIsKilledAndTriedAgain) {
  station.configure(R"({"interlock": {"timeout_seconds": 0.3, "retries": 100, "on_halt":
      ["sh", "-c", "test -e mended || { sleep 300 & test -e pid || echo $! > pid; wait; }"]}})");
  station.start();
  halt();
  ASSERT_TRUE(eventually([&] { return static_cast<bool>(interlock()["problem"]); }));
  EXPECT_EQ(interlock().print(), R"({"asked":"halt","confirmed":false,"problem":)"
                                 R"("interlock.on_halt ran past interlock.timeout_seconds"})");
  EXPECT_TRUE(ends("pid"));
  write("mended", "");
  EXPECT_TRUE(eventually([&] { return interlock()["confirmed"].flag_or(); }));
}

TEST_F(InterlockTest, AHaltDoesNotWaitForOnResume) {
  station.configure(R"({"interlock": {"timeout_seconds": 300, "on_halt": ["touch", "stopped"],
      "on_resume": ["sh", "-c", "echo $$ > pid; sleep 300"]}})");
  station.start();
  ASSERT_TRUE(started("pid"));
  halt();
  EXPECT_TRUE(appears("stopped"));
  EXPECT_TRUE(ends("pid"));
}

TEST_F(InterlockTest, AMissingProgramIsReportedAndTheHaltStands) {
  station.configure(R"({"interlock": {"retries": 0, "on_halt": ["./no-such-relay"]}})");
  const Finished halted = station.run({"halt", "--reason", "test"});
  EXPECT_THAT(halted.err, HasSubstr("not found"));
  EXPECT_FALSE(interlock()["confirmed"].flag_or());
  EXPECT_EQ(station.run({"gate"}).status, 3);

  station.configure(R"({"interlock": {"on_halt": "relay off"}})");
  EXPECT_THAT(station.run({"status"}).err, HasSubstr("interlock.on_halt must be a list"));
}

TEST_F(InterlockTest, WhileScanningEndsWithItsChildrenOnAHaltAndWithTheAgent) {
  station.configure(R"({"interlock": {"while_scanning":
      ["sh", "-c", "trap '' TERM; sleep 300 & echo $! > pid; wait"]}})");
  station.start();
  ASSERT_TRUE(started("pid"));
  halt();
  ASSERT_TRUE(ends("pid"));
  remove(at("pid"));
  resume();
  ASSERT_TRUE(started("pid"));
  EXPECT_TRUE(interlock()["while_scanning"]["running"].flag_or());
  station.stop(SIGKILL);
  EXPECT_TRUE(ends("pid"));
}

TEST_F(InterlockTest, WhileScanningIsStartedAgainIfItEnds) {
  station.configure(R"({"interlock": {"while_scanning": ["sh", "-c", "echo x >> runs; exit 4"]}})");
  station.start();
  EXPECT_TRUE(eventually([&] { return text("runs").starts_with("x\nx\n"); }));
  EXPECT_THAT(interlock()["while_scanning"]["problem"].text(), HasSubstr("status 4"));
}

TEST_F(InterlockTest, AFullStoreStopsTheScannerUntilThereIsRoom) {
  use_hooks(R"("store": {"max_mb": 1},)");
  EXPECT_EQ(station.run({"submit", "--quiet", "-"}, cards(1, 100'000)).status, 1);
  EXPECT_EQ(text("data/gate"), "stop\n");
  EXPECT_THAT(text("cause"), HasSubstr("the store is full"));
  use_hooks();
  EXPECT_EQ(station.run({"gate"}).status, 0);
  EXPECT_EQ(text("data/gate"), "scan\n");
  EXPECT_EQ(text("told"), "halt\nresume\n");
}

TEST_F(InterlockTest, AnAgentThatCannotOpenItsStoreStopsTheScanner) {
  station.rows({"submit", "-"}, cards(1, 1));
  resize_file(at("data/data.mdb"), 0);
  Process agent(station.command({"run"}));
  EXPECT_TRUE(comes_to_say("told", "halt\n"));
  EXPECT_EQ(agent.stop(SIGTERM).status, 0);
  EXPECT_EQ(text("data/gate"), "stop\n");
  EXPECT_THAT(text("cause"), HasSubstr("data.mdb"));
}

TEST_F(InterlockTest, DamageThatOneCommandFoundKeepsTheGateShutForTheNext) {
  station.run({"submit", "--quiet", "-"}, cards(1, 5000));
  const std::string sound = text("data/data.mdb");
  std::string damaged = sound;
  damaged.at(damaged.rfind("\x28\xB5\x2F\xFD") + 20) ^= 1;
  write("data/data.mdb", damaged);
  ASSERT_EQ(station.run({"verify"}).status, 1);
  EXPECT_NE(station.run({"gate"}).status, 0);
  EXPECT_EQ(text("data/gate"), "stop\n");

  write("data/data.mdb", sound);
  EXPECT_EQ(station.run({"gate"}).status, 0);
  EXPECT_EQ(text("told"), "halt\nresume\n");
}

}  // namespace
}  // namespace redtag::testing
