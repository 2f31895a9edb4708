#include "hub/oversight/alerts.hpp"

#include <gmock/gmock.h>

#include "hub/decisions/decisions.hpp"
#include "hub/trust/enrolment.hpp"
#include "tests/hub/rig.hpp"
#include "tests/support/process.hpp"

namespace redtag::hub {
namespace {

using ::testing::HasSubstr;

class Alerts : public HubTest {
 protected:
  // "kind station" for each, apart from what depends on this machine's disk.
  Strings standing() {
    Strings all;
    for (const Alert& alert : current_alerts(hub)) {
      if (alert.kind != "hub_nearly_full")
        all.emplace_back(trimmed(alert.kind + ' ' + alert.station));
    }
    return all;
  }

  Scribe bay = enrolled("bay");
};

TEST_F(Alerts, FollowAHaltASilenceAndAFillingStore) {
  deliver({bay.batch(), bay.status()});
  EXPECT_EQ(standing(), Strings{});
  bay.write(Halted{"h1", {"", "ata_chapter: \x1b[2J"}});
  deliver({bay.batch()});
  EXPECT_EQ(current_alerts(hub).at(0).message, "bay is halted: ata_chapter: \\x1b[2J");
  bay.write(Resumed{"h1", kAnn});
  deliver({bay.batch()});

  clock.advance(std::chrono::minutes(14));
  EXPECT_EQ(standing(), Strings{});
  clock.advance(std::chrono::minutes(1));
  EXPECT_EQ(standing(), Strings{"station_silent bay"});
  deliver({bay.status(R"({"store_bytes": 89, "quota_bytes": 100, "free_bytes": 1e9})")});
  EXPECT_EQ(standing(), Strings{});
  for (const char* report :
       {R"({"store_bytes": 90, "quota_bytes": 100})", R"({"free_bytes": 1e8})"}) {
    deliver({bay.status(report)});
    EXPECT_EQ(standing(), Strings{"station_nearly_full bay"}) << report;
  }
  deliver({bay.status(R"({"store_bytes": "many", "quota_bytes": [], "free_bytes": -1})")});
  EXPECT_EQ(standing(), Strings{});

  clock.advance(std::chrono::hours(1));
  revoke(hub, "bay", kAnn);
  EXPECT_EQ(standing(), Strings{});
}

TEST_F(Alerts, NameTheFirstEscalationsAndCountTheRestAndTheOverdue) {
  for (std::uint64_t order = 1; order <= 23; ++order) {
    bay.quarantine(bad_card(order));
    if (order > 1) bay.write(EntryChange{Change::escalated, key_of(bad_card(order))});
    clock.advance(std::chrono::hours(1));
  }
  deliver({bay.batch()});
  ASSERT_EQ(standing(), Strings(21, "entry_escalated"));
  clock.advance(std::chrono::days(7) - std::chrono::minutes(21 * 60 + 30));
  const std::vector<Alert> alerts = current_alerts(hub);
  const Alert& overdue = alerts.back();
  EXPECT_EQ(alerts.at(alerts.size() - 2).message, "2 more entries are escalated");
  EXPECT_EQ(overdue.message,
            "2 entries have been open for more than 7 days, the oldest since 2027-03-01 00:00 UTC");
  EXPECT_EQ(overdue.entry, key_of(bad_card(1)));

  for (std::uint64_t order = 1; order <= 23; ++order) {
    dismiss(hub, key_of(bad_card(order)).hex(), kAnn, [](const Fill&) {});
  }
  EXPECT_EQ(standing(), Strings{});
}

TEST_F(Alerts, TimeAnEntryFromItsArrivalWhenItsStationsClockWasWrong) {
  bay.write(
      Carried{{.outcome = Outcome::quarantined, .line = {{.payload = "x"}}, .key = key_of("x")},
              {Time{}, false},
              EntryState::open,
              1});
  deliver({bay.batch()});
  clock.advance(std::chrono::days(6));
  EXPECT_EQ(standing(), Strings{});
  clock.advance(std::chrono::days(2));
  EXPECT_EQ(standing(), Strings{"entry_overdue"});
}

TEST_F(Alerts, OfHistoryStandUntilItIsMendedOrAcknowledged) {
  Scribe clone = bay;
  for (std::uint64_t order = 1; order <= 3; ++order) bay.accept(card(order));
  clone.accept(card(9));
  deliver({bay.batch(0, 3), bay.batch(4, 5, true), clone.batch(),
           bay.message(Channel::journal, "junk")});
  EXPECT_EQ(standing(), (Strings{"batch_refused bay", "gap bay", "clash bay"}));

  const std::vector<Alert> alerts = current_alerts(hub);
  EXPECT_TRUE(fails_with(Fault::refused, "cause",
                         [&] { acknowledge_alert(hub, "batch_refused/bay", kAnn); }));
  EXPECT_TRUE(
      fails_with(Fault::not_found, "no alert", [&] { acknowledge_alert(hub, "gap", kAnn); }));
  acknowledge_alert(hub, alerts.back().id, kAnn);
  EXPECT_EQ(rows([&](const Rows& out) { list_trail(hub, out); }).back()["by"].text(), "ann");
  deliver({bay.batch()});
  clock.advance(std::chrono::hours(25));
  EXPECT_EQ(standing(), Strings{});
}

TEST_F(Alerts, WarnOfCertificatesAMonthAhead) {
  clock.advance(std::chrono::days(kDefaultCertificateDays - 32));
  EXPECT_EQ(standing(), Strings{});
  clock.advance(std::chrono::days(2));
  EXPECT_EQ(standing(), (Strings{"certificate_ending bay", "certificate_ending"}));
}

TEST_F(Alerts, AreMetricsThatPrometheusTakesAndItsRulesFireOn) {
  bay.quarantine(bad_card(1));
  bay.write(Halted{"h1", kAnn});
  deliver({bay.batch()});
  clock.advance(std::chrono::seconds(90));
  const std::string text = metrics_text(hub);
  for (const char* sample :
       {R"(alerts{kind="station_halted",station_id="bay"} 1)",
        R"(alerts{kind="gap",station_id=""} 0)", R"(entries{state="open"} 1)",
        R"(station_received_total{station_id="bay"} 1)", "oldest_entry_age_seconds 90"}) {
    EXPECT_THAT(text, HasSubstr(fmt::format("\nredtag_hub_{}\n", sample)));
  }
  const testing::Finished checked = testing::run({"promtool", "check", "metrics"}, text);
  EXPECT_EQ(checked.status, 0) << checked;
  const testing::Finished tested = testing::run(
      {"promtool", "test", "rules", testing::source_root() / "tests/hub/hub-alerts-test.yml"});
  EXPECT_EQ(tested.status, 0) << tested;
}

}  // namespace
}  // namespace redtag::hub
