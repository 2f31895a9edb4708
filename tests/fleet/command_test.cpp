#include "agent/protocol/commands.hpp"
#include "tests/fleet/fleet_test.hpp"
#include "tests/fleet/meddler.hpp"
#include "tests/support/relay.hpp"

namespace redtag::testing {
namespace {

class Commanding : public ::testing::Test {
 protected:
  // mro-basic, with chapters up to 999.
  Path wider_rules() const {
    std::string rules = RuleSet::basic().text();
    return fleet_.scratch().write("wider.json", rules.replace(rules.find("100"), 3, "999"));
  }

  // The command's row. It waits for the result.
  Json command(Arguments arguments, int status = 0) const {
    arguments.insert(arguments.end(), {"--reason", "test", "--wait", "50"});
    const auto rows = fleet_.rows(arguments, "", status);
    return rows.empty() ? Json() : rows.back();
  }

  void flood() {
    feed(station_, cards(1, 100, 1), 3);
    ASSERT_TRUE(eventually([&] { return fleet_.view_of("s1")["state"].text() == "halted"; }));
    EXPECT_TRUE(mentions(fleet_.view_of("s1")["halt"]["cause"].text(), "ata_chapter: above 100"));
  }

  std::string first_key() const { return station_.rows({"list"}).at(0)["quarantine_key"].text(); }

  Fleet fleet_;
  FleetStation& station_ = fleet_.enroll("s1", "", {"--group", "line"});
};

TEST_F(Commanding, AFloodIsMendedFromTheOffice) {
  station_.start();
  flood();
  command({"command", "s1", "resume"}, 3);
  const Json preview = command({"rules", "push", wider_rules(), "--group", "line", "--dry-run"});
  EXPECT_EQ(preview["rows"].elements().at(0)["would_pass"].number(), 42U);
  command({"rules", "push", wider_rules(), "--group", "line"});
  command({"command", "s1", "resume"});
  ASSERT_TRUE(Fleet::drained(station_));
  EXPECT_EQ(fleet_.rows({"ledger"}).size(), 58U);
  EXPECT_EQ(
      command({"command", "s1", "redrive", "--all"})["rows"].elements().at(0)["committed"].number(),
      42U);
  ASSERT_TRUE(Fleet::drained(station_));
  EXPECT_EQ(fleet_.rows({"ledger"}).size(), 100U);
  EXPECT_TRUE(fleet_.rows({"list"}).empty());

  station_.stop(SIGKILL);
  EXPECT_EQ(station_.row({"submit", "-"}, bad_card(500))["verdict"].text(), "accepted");
}

TEST_F(Commanding, TheSameWorksWhenTheStationIsOfflineMeanwhile) {
  station_.start();
  flood();
  station_.stop(SIGKILL);
  fleet_.rows({"rules", "push", wider_rules(), "--group", "line"});
  fleet_.rows({"command", "s1", "resume", "--reason", "new rules"});
  const Json mistake = fleet_.rows({"command", "s1", "halt", "--reason", "a mistake"}).at(0);
  fleet_.rows({"command", "s1", "redrive", "--all", "--reason", "new rules"});
  EXPECT_EQ(fleet_.rows({"commands"}).size(), 4U);
  fleet_.rows({"cancel", std::to_string(mistake["id"].number())});

  station_.start();
  EXPECT_TRUE(eventually([&] { return fleet_.rows({"ledger"}).size() == 100; }));
  EXPECT_TRUE(eventually([&] { return fleet_.rows({"commands"}).empty(); }));
  EXPECT_EQ(station_.run({"gate"}).status, 0);
  EXPECT_EQ(station_.count("open_entries"), 0U);
}

TEST_F(Commanding, RulesThatWouldHaltItNeedForceAndCanBeRolledBack) {
  station_.start();
  feed(station_, cards(1, 50));
  ASSERT_TRUE(Fleet::drained(station_));
  const std::string basic = RuleSet::basic().hash().hex();
  const Path strict = fleet_.scratch().write("strict.json", R"({"required": ["serial"]})");
  const Path broken = fleet_.scratch().write("broken.json", R"({"requird": []})");
  EXPECT_NE(fleet_.run({"rules", "push", broken, "--group", "line"}).status, 0);
  EXPECT_TRUE(mentions(command({"rules", "push", strict, "--group", "line"}, 1)["error"].text(),
                       "would have halted"));
  EXPECT_EQ(station_.row({"status"})["rules"].text(), basic);
  command({"rules", "push", strict, "--group", "line", "--force"});
  EXPECT_NE(station_.row({"status"})["rules"].text(), basic);
  ASSERT_TRUE(Fleet::drained(station_));
  command({"rules", "rollback", "--group", "line"});
  EXPECT_EQ(station_.row({"status"})["rules"].text(), basic);
}

TEST_F(Commanding, EachCommandDoesWhatTheStationsOwnWould) {
  station_.start();
  feed(station_, cards(1, 2, 1));
  for (const char* name : {"status", "verify", "diagnose", "resync"}) {
    const std::string result = command({"command", "all", name}).print();
    EXPECT_TRUE(mentions(result, R"("state":"done")") && !mentions(result, "PRIVATE")) << result;
  }
  command({"command", "s1", "redrive", "--key", first_key(), "--record",
           fleet_.scratch().write("bad.json", bad_card(1))},
          1);
  command({"command", "s1", "redrive", "--key", first_key(), "--record",
           fleet_.scratch().write("fix.json", card(1))});
  command({"command", "s1", "dismiss", "--key", first_key()});
  EXPECT_EQ(station_.count("open_entries"), 0U);

  command({"command", "@line", "set-config", "--settings",
           R"({"halt": {"window": 10}, "log_level": "error"})"});
  EXPECT_NE(fleet_
                .run({"command", "s1", "set-config", "--settings", R"({"interlock": {}})", "--wait",
                      "50"})
                .status,
            0);
  station_.stop(SIGTERM);
  feed(station_, cards(10, 1, 1), 3);
}

TEST_F(Commanding, ACorrectionAtTheHubClosesTheEntryOnAStationThatWasAway) {
  station_.start();
  feed(station_, cards(1, 3, 1));
  ASSERT_TRUE(Fleet::drained(station_));
  station_.stop(SIGTERM);
  const auto entries = station_.rows({"list"});
  const auto key = [&](std::size_t index) { return entries.at(index)["quarantine_key"].text(); };
  for (std::size_t index = 0; index < 3; ++index)
    fleet_.rows({"redrive", key(index), "-"}, card(index + 1));
  station_.row({"redrive", key(1), "-"}, card(2, 24, "bac-27-dfr-12"));
  station_.row({"redrive", key(2), "-"}, card(3, 25));

  station_.start();
  EXPECT_TRUE(eventually([&] { return station_.count("open_entries") == 0; }));
  ASSERT_TRUE(Fleet::drained(station_));
  EXPECT_EQ(station_.rows({"ledger"}).size(), 2U);
  EXPECT_EQ(fleet_.rows({"ledger"}).size(), 3U);
  const auto conflicts = fleet_.rows({"list", "--state", "conflict"});
  ASSERT_EQ(conflicts.size(), 1U);
  EXPECT_EQ(conflicts[0]["quarantine_key"].text(), key(2));
}

TEST_F(Commanding, AnOldResumeNeverLiftsANewHalt) {
  Meddler meddler(fleet_, station_);
  station_.point_at(meddler.url());
  station_.start();
  command({"command", "s1", "halt"});
  const std::string first_halt = station_.row({"status"})["halt"]["id"].text();
  command({"command", "s1", "resume"});
  const std::string old_resume = meddler.heard(Channel::command).back();
  station_.row({"halt", "--reason", "again"});

  // Retained, replayed, and even signed anew under the next number.
  meddler.tell_station(Channel::command, old_resume, true);
  station_.stop(SIGKILL);
  std::size_t results = meddler.heard(Channel::result).size();
  station_.start();
  ASSERT_TRUE(eventually([&] { return meddler.heard(Channel::result).size() > results; }));
  SignedCommand late{.number = 3,
                     .name = "resume",
                     .issuer = "ana",
                     .reason = "late",
                     .args = Json::parse(fmt::format(R"({{"halt_id": "{}"}})", first_halt))};
  const PrivateKey key = PrivateKey::from_file(fleet_.hub_folder() / "command.key");
  meddler.tell_station(Channel::command, late.sign("s1", key));
  late.number = 4;
  late.args = {};
  meddler.tell_station(Channel::command, late.sign("s1", key));
  ASSERT_TRUE(eventually([&] { return station_.count("last_command") == 4; }));
  EXPECT_EQ(station_.run({"gate"}).status, 3);
}

TEST_F(Commanding, ALongCommandRunsOnceHoweverOftenTheStationIsKilled) {
  station_.row({"halt", "--reason", "flood"});
  feed(station_, cards(1, 30'000, 100), 3);
  std::atomic<bool> swallow_results = true;
  Meddler meddler(fleet_, station_, [&](Channel channel, const MqttMessage& message) {
    const bool lost =
        channel == Channel::journal || (channel == Channel::result && swallow_results);
    return lost ? std::vector<MqttMessage>() : std::vector{message};
  });
  station_.point_at(meddler.url());
  station_.start();
  ASSERT_TRUE(eventually([&] { return fleet_.view_of("s1")["state"].text() == "halted"; }));
  Process waiting(hub_command({"--dir", fleet_.hub_folder(), "--json", "command", "s1", "resume",
                               "--reason", "ok", "--wait", "200"}));

  // Before it has the command, after each stretch of the work, and after its result was lost.
  for (std::uint64_t held = 30'000; held > 0;) {
    station_.stop(SIGKILL);
    station_.start();
    ASSERT_TRUE(eventually([&] { return station_.count("held") < held; }));
    held = station_.count("held");
  }
  ASSERT_TRUE(eventually([&] { return station_.count("last_command") == 1; }));
  station_.stop(SIGKILL);
  swallow_results = false;
  station_.start();

  const Finished answered = waiting.wait();
  ASSERT_EQ(answered.status, 0) << answered;
  EXPECT_EQ(rows_of(answered.out).back()["rows"].elements().at(0)["judged"]["accepted"].number(),
            29'700U);
  EXPECT_EQ(station_.row({"verify"})["received"].number(), 30'000U);
  const std::string journal = run({"zstd", "-d"}, station_.run({"export"}).out).out;
  for (const std::string_view kind : {R"("kind":"resumed")", R"("kind":"command")"}) {
    EXPECT_TRUE(mentions(journal, kind) && journal.find(kind) == journal.rfind(kind)) << kind;
  }
}

TEST_F(Commanding, AHaltAndAResultOvertakeAHugeBacklogOnASlowLink) {
  feed(station_, dense_cards(1, 40'000));
  Relay relay(fleet_.port());
  relay.throttle(25'000);
  station_.point_at(Fleet::url(relay.port()));
  station_.start();
  ASSERT_TRUE(eventually([&] { return fleet_.view_of("s1")["synced"].number() > 1000; }));

  // Measured in bytes, of which this link carries 25,000 a second, and not by the clock.
  station_.row({"halt", "--reason", "smoke"});
  std::uint64_t sent = relay.bytes_to_target();
  ASSERT_TRUE(eventually([&] { return fleet_.view_of("s1")["state"].text() == "halted"; }));
  EXPECT_LT(relay.bytes_to_target() - sent, 250'000U);
  sent = relay.bytes_to_target();
  command({"command", "s1", "resume"});
  EXPECT_LT(relay.bytes_to_target() - sent, 250'000U);
  EXPECT_GT(station_.count("unsynced"), 20'000U);
}

}  // namespace
}  // namespace redtag::testing
