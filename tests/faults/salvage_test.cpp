#include <unistd.h>

#include "tests/faults/harm.hpp"

namespace redtag::testing {
namespace {

std::pair<std::uint64_t, std::uint64_t> only_loss(const Json& report) {
  EXPECT_EQ(report["lost"].elements().size(), 1U) << report.print();
  const Json loss = report["lost"].elements().at(0);
  return {loss["first"].number(), loss["last"].number()};
}

// Three commits of 100 records, which are the events 4 to 303.
void scan_three_boxes(const StationProgram& station) {
  for (std::uint64_t box = 0; box < 3; ++box) feed(station, cards(box * 100 + 1, 100, 50));
}

class Salvage : public ::testing::Test {
 protected:
  Salvage() { scan_three_boxes(station_); }

  StationProgram station_;
};

TEST_F(Salvage, LeavesASoundStoreAlone) {
  const std::string sound = store_of(station_);
  EXPECT_FALSE(station_.row({"salvage"})["salvaged"].flag_or());
  EXPECT_TRUE(store_of(station_) == sound);
}

TEST_F(Salvage, KeepsTheFileAndBothSidesOfALoss) {
  const std::string parent = station_.row({"status"})["journal"].text();
  spoil_block_with(station_, "WO-101:");
  const std::string damaged = store_of(station_);
  const Json report = station_.row({"salvage"});
  EXPECT_EQ(only_loss(report), std::pair(UINT64_C(104), UINT64_C(203)));
  EXPECT_EQ(report["parent"].text(), parent);
  EXPECT_TRUE(contents_of(report["kept"].text()) == damaged);
  EXPECT_EQ(Json::parse(contents_of(report["report"].text())).print(), report.print());
  EXPECT_EQ(station_.rows({"ledger"}).size(), 196U);
  EXPECT_EQ(station_.rows({"list"}).size(), 4U);

  feed(station_, cards(1, 300, 50));
  const Json sound = station_.row({"verify"});
  EXPECT_EQ(sound["ledger_lines"].number(), 294U);
  EXPECT_EQ(sound["lost_events"].number(), 100U);

  const Path file = station_.folder() / "journal.redtag";
  station_.row({"export", file});
  const StationProgram other;
  EXPECT_EQ(other.row({"restore", file})["lost_events"].number(), 100U);
  EXPECT_EQ(other.run({"ledger"}).out, station_.run({"ledger"}).out);
}

TEST_F(Salvage, CanBeDoneAgainAndItsLossesFreed) {
  spoil_block_with(station_, "WO-1:");
  station_.row({"salvage"});
  spoil_block_with(station_, "WO-201:");
  EXPECT_EQ(station_.row({"salvage"})["lost_events"].number(), 200U);
  free_some_history(station_);
  const Json sound = station_.row({"verify"});
  EXPECT_FALSE(sound["lost_events"]);
  EXPECT_EQ(sound["received"].number(), 100U);
  EXPECT_EQ(sound["entries"].number(), 2U);
}

TEST_F(Salvage, OfNothingSaysWhatIsLostAndHalts) {
  for (const std::string_view harm : {"zeroed", "emptied", "removed"}) {
    const std::uint64_t head = station_.count("sequence");
    overwrite_store(station_, std::string(harm == "zeroed" ? store_of(station_).size() : 0, '\0'));
    if (harm == "removed") remove(station_.data() / "data.mdb");
    EXPECT_EQ(only_loss(station_.row({"salvage"})), std::pair(UINT64_C(1), head)) << harm;
    EXPECT_EQ(station_.run({"gate"}).status, 3);
    station_.row({"resume", "--reason", "read the report"});
    EXPECT_EQ(station_.row({"submit", "-"}, card(1))["verdict"].text(), "accepted");
    EXPECT_EQ(station_.row({"verify"})["received"].number(), 1U);
  }
}

TEST_F(Salvage, NeedsNeitherLmdbNorTheWitness) {
  const std::string ledger = station_.run({"ledger"}).out;
  overwrite_store(station_, store_of(station_).replace(0, 8192, 8192, '\0'));
  remove(station_.data() / "witness");
  const Json report = station_.row({"salvage"});
  EXPECT_FALSE(report["end_certain"].flag_or());
  EXPECT_TRUE(report["notes_lost"].flag_or());
  EXPECT_EQ(station_.run({"ledger"}).out, ledger);

  overwrite_store(station_, "");
  remove(station_.data() / "witness");
  EXPECT_EQ(station_.row({"salvage"})["events"].number(), 0U);
  EXPECT_EQ(station_.run({"gate"}).status, 3);
  station_.row({"verify"});
}

TEST_F(Salvage, LeavesOutBlocksThatWereNeverCommitted) {
  const Scratch before;
  copy(station_.data(), before.path());
  feed(station_, cards(1000, 50));
  feed(station_, cards(2000, 500));
  const std::string abandoned = store_of(station_);
  copy(before.path(), station_.data(), std::filesystem::copy_options::overwrite_existing);
  feed(station_, cards(3000, 100));
  const std::string ledger = station_.run({"ledger"}).out;

  overwrite_store(station_, store_of(station_).replace(0, 8192, 8192, '\0') + abandoned);
  EXPECT_EQ(station_.row({"salvage"})["lost_events"].number(), 0U);
  EXPECT_EQ(station_.run({"ledger"}).out, ledger);
}

TEST_F(Salvage, FilesNothingTwiceWhenFreedHistoryComesBack) {
  const std::string before_freeing = store_of(station_);
  free_some_history(station_);
  ASSERT_EQ(station_.row({"submit", "-"}, card(1))["verdict"].text(), "accepted");
  overwrite_store(station_, std::string(8192, '\0') + store_of(station_) + before_freeing);
  remove(station_.data() / "witness");
  station_.row({"salvage"});
  EXPECT_EQ(station_.rows({"ledger", "--key", "WO-1:N512DL"}).size(), 1U);
  EXPECT_EQ(station_.row({"verify"})["open_entries"].number(), 6U);
}

TEST_F(Salvage, RefusesAnotherStationsFile) {
  const StationProgram other;
  feed(other, card(1));
  overwrite_store(station_, store_of(other));
  EXPECT_TRUE(ends_with(station_.run({"salvage"}), 1, "Put the right file back"));
}

TEST_F(Salvage, KeepsAHaltAndAResumeWhoseEventsAreLost) {
  const std::string id = station_.row({"halt", "--reason", "dirty glass"})["halt"]["id"].text();
  spoil_block_with(station_, "dirty glass");
  station_.row({"salvage"});
  EXPECT_EQ(station_.row({"status"})["halt"]["id"].text(), id);
  station_.row({"resume", "--reason", "wiped clean"});
  spoil_block_with(station_, "wiped clean");
  station_.row({"salvage"});
  EXPECT_EQ(station_.run({"gate"}).status, 0);
}

TEST_F(Salvage, SendsACommandThatIsUnderWayToTheNewStore) {
  Process submit(station_.command({"submit", "--json", "-"}));
  submit.write(cards(1001, 1));
  ASSERT_TRUE(submit.read_line());
  spoil_block_with(station_, "WO-101:");
  station_.row({"salvage"});
  submit.write(cards(1002, 1));
  EXPECT_EQ(submit.wait().status, 0);
  EXPECT_EQ(station_.rows({"ledger", "--key", "WO-1002:N512DL"}).size(), 1U);
}

TEST(Witness, ShowsEachFlipThatWouldUndoACommitAndSalvageRedoesIt) {
  const StationProgram station;
  // The last of these leaves the file's size alone, so LMDB's two records could pass for sound.
  std::uint64_t records = 0;
  for (; records < 8; ++records) feed(station, card(records));
  const Scratch sound;
  copy(station.data(), sound.path());
  for (const std::size_t page : {0U, static_cast<unsigned>(getpagesize())}) {
    for (const char bit : {'\1', '\2', '\4'}) {
      copy(sound.path(), station.data(), std::filesystem::copy_options::overwrite_existing);
      std::string bytes = store_of(station);
      bytes[page + (sizeof(void*) == 8 ? 144 : 88)] ^= bit;
      overwrite_store(station, bytes);
      EXPECT_TRUE(ends_with(station.run({"status"}), 1, "redtag salvage")) << page << +bit;
      EXPECT_EQ(station.row({"salvage"})["received"].number(), records);
    }
  }
}

class SalvageAtTheHub : public ::testing::Test {
 protected:
  void sync() {
    station_.start();
    EXPECT_TRUE(Fleet::drained(station_));
    station_.stop(SIGTERM);
  }

  Fleet fleet_;
  FleetStation& station_ = fleet_.enroll("hangar-1");
};

TEST_F(SalvageAtTheHub, ShowsAsAGapWithBothSidesDelivered) {
  scan_three_boxes(station_);
  spoil_block_with(station_, "WO-101:");
  station_.row({"salvage"});
  sync();
  EXPECT_THAT(alerts_of(fleet_, "gap"), ::testing::ElementsAre(HasSubstr("events 104 to 203")));
  EXPECT_TRUE(alerts_of(fleet_, "clash").empty());
  expect_hub_equals(fleet_, {&station_});
}

TEST_F(SalvageAtTheHub, TravelsOnAStick) {
  scan_three_boxes(station_);
  spoil_block_with(station_, "WO-101:");
  station_.row({"salvage"});
  const std::string file = station_.folder() / "journal.redtag";
  station_.row({"export", file});
  fleet_.rows({"import", file});
  EXPECT_EQ(station_.row({"ack", file + ".ack"})["unsynced"].number(), 0U);
  EXPECT_THAT(alerts_of(fleet_, "gap"), ::testing::ElementsAre(HasSubstr("events 104 to 203")));
  expect_hub_equals(fleet_, {&station_});
}

TEST_F(SalvageAtTheHub, TakesUpLostVerdictsAndEntriesAndCountsNoneTwice) {
  station_.row({"halt", "--reason", "first"});
  feed(station_, cards(1, 10, 5), 3);
  station_.row({"resume", "--reason", "with its verdicts"});
  feed(station_, bad_card(5));
  station_.row({"halt", "--reason", "second"});
  feed(station_, cards(11, 3), 3);
  sync();
  const std::string entries = fleet_.run({"list", "--json"}).out;

  spoil_block_with(station_, "with its verdicts");
  EXPECT_TRUE(station_.row({"salvage"})["lost"].elements().at(0)["at_hub"].flag_or());
  EXPECT_EQ(station_.rows({"ledger"}).size(), 8U);
  EXPECT_EQ(station_.count("open_entries"), 2U);
  EXPECT_EQ(station_.count("held"), 3U);
  station_.row({"resume", "--reason", "salvaged"});
  EXPECT_EQ(station_.row({"verify"})["accepted"].number(), 11U);
  sync();
  EXPECT_EQ(fleet_.run({"list", "--json"}).out, entries);
  EXPECT_EQ(fleet_.rows({"ledger"}).size(), 11U);
  EXPECT_TRUE(alerts_of(fleet_, "gap").empty());
}

}  // namespace
}  // namespace redtag::testing
