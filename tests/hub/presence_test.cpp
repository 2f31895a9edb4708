#include "tests/hub/rig.hpp"

namespace redtag::hub {
namespace {

class Presence : public HubTest {
 protected:
  bool online() { return station_row()["online"].flag_or(); }
  Incoming last_will(const std::string& session) const {
    return bay.message(Channel::status,
                       Status{.session = session, .online = false}.sign("bay", bay.key));
  }

  Scribe bay = enrolled("bay");
};

TEST_F(Presence, EndsWhenTheHeartbeatStopsAndNoReplayBringsItBack) {
  const Incoming beat = bay.status();
  EXPECT_FALSE(online());
  deliver({beat});
  clock.advance(std::chrono::seconds(29));
  EXPECT_TRUE(online());
  clock.advance(std::chrono::seconds(1));
  deliver({beat});
  EXPECT_FALSE(online());
}

TEST_F(Presence, ARetainedStatusTellsTheStateButIsNoHeartbeat) {
  Incoming retained = bay.status(R"({"state":"halted","halt":{"cause":"the store is full"}})");
  retained.retained = true;
  EXPECT_EQ(ack_of(retained), Ack{});
  EXPECT_FALSE(online());
  EXPECT_EQ(station_row()["state"].text(), "halted");
  EXPECT_EQ(station_row()["halt"]["cause"].text(), "the store is full");
}

TEST_F(Presence, OnlyTheCurrentSessionsLastWillCounts) {
  const Incoming first = bay.status();
  const Incoming late = bay.status();
  bay.session = "second";
  deliver({first, bay.status(), last_will("first")});
  EXPECT_TRUE(online());
  deliver({last_will("second"), late});
  EXPECT_FALSE(online());
}

TEST_F(Presence, StateComesFromTheStatusOrTheEventsWhicheverIsLater) {
  const Incoming first = bay.status();
  const Incoming delayed = bay.status();
  bay.quarantine(bad_card(1));
  bay.write(Halted{"h1", {.reason = "a flood"}});
  deliver({first, bay.batch(), delayed});
  EXPECT_EQ(station_row()["state"].text(), "halted");
  EXPECT_EQ(station_row()["halt"]["cause"].text(), "a flood");
  EXPECT_EQ(station_row()["quarantined"].number(), 1U);

  bay.write(Halted{"h2", {.reason = "another"}});
  bay.write(Resumed{"h2", kAnn});
  deliver({bay.status(R"({"state":"scanning","quarantined":1})"), bay.batch(4, 5)});
  EXPECT_EQ(station_row()["state"].text(), "scanning");
  EXPECT_EQ(station_row()["unsynced"].number(), 1U);
}

TEST_F(Presence, WarnsAMonthBeforeTheCertificateEnds) {
  const Time end = parse_time(station_row()["certificate_ends"].text()).value_or(Time{});
  clock.wall = end - std::chrono::days(32);
  EXPECT_TRUE(station_row()["warnings"].texts().empty());
  clock.wall = end - std::chrono::days(30);
  EXPECT_TRUE(station_row()["warnings"].texts().at(0).starts_with("the certificate expires on"));
}

}  // namespace
}  // namespace redtag::hub
