#include "hub/decisions/decisions.hpp"

#include "hub/commands/rollout.hpp"
#include "tests/hub/rig.hpp"

namespace redtag::hub {
namespace {

class Decisions : public HubTest {
 protected:
  Decisions() {
    bay.quarantine(bad);
    deliver({bay.batch()});
  }

  std::string redrive_with(const std::string& correction) {
    const Record record{.line = 1, .payload = correction};
    return rows([&](const Rows& out) {
             redrive(hub, key_of(bad).hex().substr(0, 5), {&record, 1}, {kAnn}, out);
           })
        .at(0)["outcome"]
        .text();
  }

  std::string supersede_with(std::uint64_t line, const std::string& record) {
    return rows([&](const Rows& out) {
             supersede(hub, line, {.line = 1, .payload = record}, {kAnn}, out);
           })
        .at(0)["outcome"]
        .text();
  }

  void keep(std::uint64_t correction) { settle(hub, key_of(bad).hex(), correction, kAnn, ignored); }

  // As "filed 1": each change, and its line.
  Strings feed(std::uint64_t after) {
    Strings changes;
    for (const Json& row : rows([&](const Rows& out) { feed_ledger(hub, after, out); })) {
      EXPECT_EQ(row["cursor"].number(), ++after);
      changes.push_back(fmt::format("{} {}", row["change"].text(), row["line"].number()));
    }
    return changes;
  }

  std::uint64_t pending(const std::string& station) {
    return hub.database.commands.count_pending(station);
  }

  const Rows ignored = [](const Fill&) {};
  std::string bad = bad_card(1);
  Scribe bay = enrolled("bay");
};

TEST_F(Decisions, ACorrectionIsFiledAtOnceAndEachStationWithTheEntryIsTold) {
  EXPECT_EQ(redrive_with(card(1)), "committed");
  EXPECT_EQ(ledger(), Strings{card(1)});
  EXPECT_EQ(pending("bay"), 1U);

  Scribe late = enrolled("late");
  late.quarantine(bad);
  late.quarantine(bad, Outcome::seen_again);
  deliver({late.batch(0, 3)});
  deliver({late.batch(3)});
  EXPECT_EQ(entry(bad)["state"].text(), "redriven");
  ASSERT_EQ(pending("late"), 1U);
  EXPECT_EQ(hub.database.commands.named("late", "close").at(0).args,
            fmt::format(R"({{"key":"{}","state":"redriven"}})", key_of(bad).hex()));
}

TEST_F(Decisions, TheSameCorrectionAgainWritesNothingAndAnotherIsRefused) {
  redrive_with(card(1));
  const std::uint64_t blocks = hub.database.blocks.last_folded();
  EXPECT_EQ(redrive_with(card(1, 24, "bac 27 dfr 12")), "already_committed");
  EXPECT_TRUE(fails_with(Fault::refused, "is closed", [&] { redrive_with(card(1, 25)); }));
  EXPECT_TRUE(fails_with(Fault::refused, "is closed", [&] { redrive_with("{"); }));
  EXPECT_EQ(hub.database.blocks.last_folded(), blocks);
}

TEST_F(Decisions, FailedCorrectionsEscalateTheEntry) {
  for (int attempt = 0; attempt < 5; ++attempt) EXPECT_EQ(redrive_with("{"), "invalid");
  EXPECT_EQ(entry(bad)["state"].text(), "open");
  redrive_with(bad);
  EXPECT_EQ(entry(bad)["state"].text(), "escalated");
  EXPECT_EQ(entry(bad)["failed_corrections"].number(), 6U);
}

TEST_F(Decisions, TheSameCorrectionOnAStationIsOneLineAndNeedsNoClose) {
  redrive_with(card(1));
  bay.correct(bad, card(1, 24, "bac27dfr12"));
  deliver({bay.batch()});
  EXPECT_EQ(ledger(), Strings{card(1)});
  EXPECT_FALSE(entry(bad)["conflict"].flag_or());
  EXPECT_EQ(pending("bay"), 0U);
}

TEST_F(Decisions, ADifferentCorrectionIsAConflictWithOneLiveLineUntilSettled) {
  redrive_with(card(1));
  bay.correct(bad, card(1, 25));
  deliver({bay.batch()});
  EXPECT_TRUE(entry(bad)["conflict"].flag_or());
  EXPECT_EQ(entry(bad)["corrections"].elements().size(), 2U);
  EXPECT_EQ(ledger(), Strings{card(1)});

  EXPECT_TRUE(fails_with(Fault::refused, "2 corrections", [&] { keep(3); }));
  keep(2);
  EXPECT_FALSE(entry(bad)["conflict"].flag_or());
  EXPECT_EQ(ledger(), Strings{card(1, 25)});
  keep(1);
  EXPECT_EQ(feed(0), (Strings{"filed 1", "filed 2", "withdrawn 1", "restored 1", "withdrawn 2"}));
}

TEST_F(Decisions, ALineThatWasAlsoScannedOutlivesItsLostCorrection) {
  redrive_with(card(1));
  bay.accept(card(1));
  bay.correct(bad, card(1, 25));
  deliver({bay.batch()});
  keep(2);
  EXPECT_EQ(ledger(), (Strings{card(1), card(1, 25)}));
}

TEST_F(Decisions, ACorrectionThatTheHubLacksIsFlaggedAndCanBeMadeAgain) {
  bay.write(
      EntryChange{.change = Change::closed, .key = key_of(bad), .closed_as = EntryState::redriven});
  deliver({bay.batch()});
  EXPECT_TRUE(entry(bad)["conflict"].flag_or());
  EXPECT_EQ(redrive_with(card(1)), "committed");
  EXPECT_FALSE(entry(bad)["conflict"].flag_or());
}

TEST_F(Decisions, AmendmentsAreInTheFeedAndAScanDoesNotUndoThem) {
  bay.accept(card(1));
  bay.accept(card(2));
  deliver({bay.batch()});
  set_standing(hub, 1, Standing::recalled, kAnn, ignored);
  EXPECT_EQ(supersede_with(2, bad), "invalid");
  EXPECT_TRUE(fails_with(Fault::refused, "itself", [&] { supersede_with(2, card(2)); }));
  EXPECT_EQ(supersede_with(2, card(3)), "superseded");
  EXPECT_EQ(supersede_with(4, card(4)), "superseded");

  Scribe other = enrolled("other");
  other.accept(card(1));
  other.accept(card(2));
  deliver({other.batch()});
  EXPECT_EQ(ledger(), Strings{card(4)});
  EXPECT_EQ(feed(2), (Strings{"recalled 1", "filed 4", "superseded 2", "filed 6", "superseded 4"}));
  EXPECT_EQ(feed(7), Strings{});
  EXPECT_TRUE(fails_with(Fault::refused, "ends at cursor 7", [&] { feed(8); }));
  EXPECT_TRUE(fails_with(Fault::refused, "was recalled", [&] { redrive_with(card(1)); }));
}

TEST_F(Decisions, OtherLedgerFieldsDoNotMakeAnOldLineLookNew) {
  const LedgerFields by_tail{{"aircraft_registration"}, {}, {}};
  bay.accept(card(1));
  bay.accept(card(1, 24, "bac-27-dfr-12"), Outcome::accepted, &by_tail);
  bay.accept(card(2), Outcome::accepted, &by_tail);
  bay.accept(card(2));
  deliver({bay.batch()});
  EXPECT_EQ(ledger(), (Strings{card(1), card(2)}));
}

TEST_F(Decisions, ABulkRedriveUsesTheRulesThatTheStationIsAboutToGet) {
  bay.quarantine("{");
  deliver({bay.batch()});
  redrive_all(hub, false, {kAnn}, ignored);
  push_rules(hub, RuleSet::compile(R"({"type": "object"})"), {"bay"}, kAnn);
  EXPECT_EQ(rows([&](const Rows& out) { redrive_all(hub, true, {kAnn}, out); }).size(), 2U);
  EXPECT_EQ(ledger(), Strings{});

  redrive_all(hub, false, {kAnn}, ignored);
  EXPECT_EQ(ledger(), Strings{bad});
  EXPECT_EQ(entry("{")["history"].elements().size(), 1U);
}

}  // namespace
}  // namespace redtag::hub
