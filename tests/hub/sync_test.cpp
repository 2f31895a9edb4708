#include <random>

#include "hub/trust/enrolment.hpp"
#include "tests/hub/rig.hpp"

namespace redtag::hub {
namespace {

using Sync = HubTest;

TEST_F(Sync, AcksWhatItHasCommittedAndEchoesTheRound) {
  Scribe bay = enrolled("bay");
  bay.accept(card(1));
  bool committed_first = false;
  Receiver watched(hub, [&](const std::string&, const std::string&) {
    committed_first = Database(hub.folder.database()).blocks.find(bay.head()).has_value();
  });
  watched.receive(std::vector{bay.batch()});
  EXPECT_TRUE(committed_first);
  EXPECT_EQ(ack_of(bay.batch()), (Ack{bay.head(), 7}));
  EXPECT_EQ(ledger(), Strings{card(1)});
}

TEST_F(Sync, CountsEachEventOnceWhateverTheOrderAndRepeats) {
  for (unsigned seed = 1; seed <= 8; ++seed) {
    std::mt19937 random(seed);
    const std::string bad = bad_card(seed);
    std::vector<Incoming> messages;
    for (const char* name : {"a", "b"}) {
      Scribe bay = enrolled(name + std::to_string(seed));
      bay.quarantine(bad);
      bay.accept(card(seed));
      for (int again = 0; again < 6; ++again) bay.quarantine(bad, Outcome::seen_again);
      bay.accept(card(seed, 24, "bac-27-dfr-12"), Outcome::duplicate);
      for (std::size_t first = 0; first < bay.size(); ++first) {
        messages.push_back(bay.batch(first, first + 1 + random() % 3));
      }
    }
    std::ranges::shuffle(messages, random);
    deliver(messages);
    EXPECT_EQ(entry(bad)["seen_count"].number(), 14U) << seed;
    EXPECT_EQ(entry(bad)["stations"].elements().at(1)["seen_count"].number(), 7U);
    ASSERT_EQ(ledger().size(), seed);
    EXPECT_EQ(ledger().back(), card(seed));
  }
}

TEST_F(Sync, AsksForARewindWhenItIsBehind) {
  Scribe bay = enrolled("bay");
  for (unsigned order = 1; order <= 3; ++order) bay.accept(card(order));
  EXPECT_EQ(ack_of(bay.batch(4)), (Ack{{}, 7, true}));
  deliver({bay.batch(0, 3)});
  EXPECT_EQ(ack_of(bay.batch(4)), (Ack{bay.end_of(3), 7, true}));
  bay.acked = bay.head();
  EXPECT_EQ(ack_of(bay.status()), (Ack{bay.end_of(3), 0, true}));
  EXPECT_EQ(ledger(), Strings{card(1)});

  deliver({bay.batch(3, 4)});
  EXPECT_EQ(ledger().size(), 3U);
  EXPECT_TRUE(deliver({bay.status()}).empty());
}

TEST_F(Sync, KeepsBothSidesOfAForkAndNamesTheJournal) {
  Scribe bay = enrolled("bay");
  bay.quarantine(bad_card(1));
  Scribe clone = bay;
  bay.accept(card(2));
  clone.accept(card(3));
  EXPECT_EQ(ack_of(bay.batch()).forked, "");
  EXPECT_EQ(ack_of(clone.batch()), (Ack{clone.head(), 7, false, bay.origin}));
  EXPECT_EQ(ledger(), (Strings{card(2), card(3)}));
  EXPECT_EQ(entry(bad_card(1))["seen_count"].number(), 1U);
  EXPECT_EQ(station_row()["clashes"].elements().at(0)["after"].number(), 3U);

  clone.journal = "new";
  clone.write(Started{"new", bay.origin});
  EXPECT_EQ(ack_of(clone.batch(4)), (Ack{clone.head(), 7}));
}

TEST_F(Sync, CountsTheSameBytesTwiceIfEachCloneHeldThemItself) {
  const std::string bad = bad_card(1);
  Scribe bay = enrolled("bay");
  Scribe clone = bay;
  for (Scribe* each : {&bay, &clone}) {
    clock.advance(std::chrono::seconds(1));
    each->accept(bad, Outcome::held);
    each->write(Scan{.outcome = Outcome::quarantined,
                     .line = {{.line = 1, .payload = bad}},
                     .key = key_of(bad),
                     .held = each->head().sequence});
    deliver({each->batch()});
  }
  EXPECT_EQ(entry(bad)["seen_count"].number(), 2U);
}

TEST_F(Sync, ShowsAStationAtRestAndNotALateBatchOfItsOtherHistory) {
  Scribe bay = enrolled("bay");
  Scribe before_restore = bay;
  before_restore.write(Halted{"old", kAnn});
  bay.acked = bay.head();
  deliver({bay.batch(), bay.status(), before_restore.batch()});
  EXPECT_EQ(station_row()["state"].text(), "halted");
  deliver({bay.status()});
  EXPECT_EQ(station_row()["state"].text(), "scanning");
}

TEST_F(Sync, KnowsAChainUnderANewStationId) {
  Scribe bay = enrolled("bay");
  bay.quarantine(bad_card(1));
  deliver({bay.batch()});
  bay.key = enrolled("renamed").key;
  bay.id = "renamed";
  bay.carry(bad_card(1), 1);
  bay.quarantine(bad_card(1), Outcome::seen_again);
  deliver({bay.batch()});
  EXPECT_EQ(entry(bad_card(1))["seen_count"].number(), 2U);
}

TEST_F(Sync, LetsOneStationIdFillTheGapOfAnother) {
  Scribe bay = enrolled("bay");
  bay.accept(card(1));
  bay.accept(card(2));
  deliver({bay.batch(3, 4, true)});
  bay.key = enrolled("renamed").key;
  bay.id = "renamed";
  deliver({bay.batch()});
  EXPECT_EQ(ledger(), (Strings{card(2), card(1)}));
  EXPECT_TRUE(station_row()["gaps"].elements().empty());
}

TEST_F(Sync, GoesOnAfterAGapAndCountsNothingTwiceWhenItIsFilled) {
  const std::string bad = bad_card(1);
  Scribe bay = enrolled("bay");
  bay.accept(card(1));
  bay.quarantine(bad);
  bay.quarantine(bad, Outcome::seen_again);
  bay.accept(card(2));
  const std::size_t anchor = bay.size();
  bay.quarantine(bad, Outcome::seen_again);
  bay.carry(bad, 3);
  bay.accept(card(1), Outcome::duplicate);
  bay.quarantine(bad, Outcome::seen_again);

  deliver({bay.batch(0, 2)});
  EXPECT_EQ(ack_of(bay.batch(anchor, SIZE_MAX, true)), (Ack{bay.head(), 7}));
  const Json gap = station_row()["gaps"].elements().at(0);
  EXPECT_EQ(gap["first"].number(), 3U);
  EXPECT_EQ(gap["last"].number(), anchor);
  EXPECT_EQ(entry(bad)["seen_count"].number(), 4U);
  EXPECT_EQ(payload_of(hub, key_of(bad).hex()), bad);
  EXPECT_EQ(ledger(), Strings{card(1)});

  deliver({bay.batch(4, anchor)});
  EXPECT_EQ(station_row()["gaps"].elements().at(0)["last"].number(), 4U);
  deliver({bay.batch(2, 4)});
  EXPECT_TRUE(station_row()["gaps"].elements().empty());
  EXPECT_EQ(entry(bad)["seen_count"].number(), 4U);
  EXPECT_EQ(entry(bad)["stations"].elements().at(0)["seen_count"].number(), 4U);
  EXPECT_EQ(ledger(), (Strings{card(1), card(2)}));
}

TEST_F(Sync, SetsBadMessagesAsideWithoutHarmToThoseBesideThem) {
  Scribe bay = enrolled("bay");
  bay.accept(card(1));
  Scribe forger = bay;
  forger.key = PrivateKey::generate();
  Scribe stranger = bay;
  stranger.id = "stranger";
  Scribe broken = bay;
  broken.accept(card(2));
  broken.accept("not JSON");
  Scribe liar = bay;
  liar.write(Scan{.outcome = Outcome::quarantined, .line = {{.payload = "x"}}, .key = key_of("y")});
  Incoming altered = bay.batch();
  altered.payload.back() ^= 1;

  const auto acks = deliver({forger.batch(), stranger.batch(), broken.batch(), liar.batch(),
                             altered, bay.message(Channel::status, "\xff"),
                             bay.message(Channel::result, bay.batch().payload), bay.batch()});
  EXPECT_EQ(acks, (std::vector{Ack{bay.head(), 7}}));
  EXPECT_EQ(ledger(), Strings{card(1)});
  EXPECT_EQ(station_row()["rejected"].number(), 6U);
  EXPECT_EQ(hub.database.stations.rejections().size(), 7U);
}

TEST_F(Sync, KeepsOnlyTheLatestRejectionsButCountsThemAll) {
  const Scribe bay = enrolled("bay");
  deliver(std::vector(1100, bay.message(Channel::journal, std::string(5000, 'x'))));
  EXPECT_EQ(station_row()["rejected"].number(), 1100U);
  const auto kept = hub.database.stations.rejections();
  EXPECT_EQ(kept.size(), StationTables::kRejectionsKept);
  EXPECT_EQ(kept.back().start.bytes.size(), 4096U);
}

TEST_F(Sync, TakesABatchInPieces) {
  Scribe bay = enrolled("bay");
  bay.accept(card(1));
  std::vector<Incoming> pieces;
  for (std::string& piece : cut_into_pieces(bay.batch().payload, kMinPieceBytes)) {
    pieces.insert(pieces.begin(), bay.message(Channel::journal, std::move(piece)));
  }
  EXPECT_EQ(deliver(pieces), (std::vector{Ack{bay.head(), 7}}));
}

TEST_F(Sync, TakesNothingFromARevokedStationOrAReplacedKey) {
  const Scribe stolen = enrolled("stolen");
  const Scribe dead = enrolled("dead");
  revoke(hub, "stolen", kAnn);
  enroll(hub, {.station = "dead", .out = scratch / "new", .replace = true}, kAnn);
  EXPECT_TRUE(deliver({stolen.batch(), dead.batch()}).empty());
  EXPECT_TRUE(fails_with(Fault::refused, "new name", [&] {
    enroll(hub, {.station = "stolen", .out = scratch / "again", .replace = true}, kAnn);
  }));
}

}  // namespace
}  // namespace redtag::hub
