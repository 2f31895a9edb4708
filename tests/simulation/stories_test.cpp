#include <gtest/gtest.h>

#include "hub/commands/command_queue.hpp"
#include "hub/queries/reports.hpp"
#include "tests/simulation/audit.hpp"
#include "tests/simulation/healing.hpp"
#include "tests/simulation/people.hpp"

// Faults that storms have found, each told in a few steps.
namespace redtag::simulation {
namespace {

class Story : public ::testing::Test {
 protected:
  void TearDown() override { audit(world); }

  // Returns its quarantine key.
  std::string scan_bad_record() {
    Paperwork& paperwork = world.chronicle.paperwork;
    const std::uint64_t paper = paperwork.add_paper({1, 240}, PageHash{}.hex());
    north.submit({paper}, paperwork, {}, {});
    return paperwork.paper(paper).quarantine_key;
  }

  std::uint64_t order(CommandName name) {
    std::uint64_t id = 0;
    hub::Trail::write(world.hub.hub(), [&](hub::Trail& trail) {
      id = queue_command(world.hub.hub(), trail, north.id(), name, {"reviewer", "order 1"},
                         [](JsonWriter&) {});
    });
    return id;
  }

  void restore(const Image& image) {
    north.crash();
    north.put_back(image);
    north.boot();
  }

  void free_what_is_acked() {
    north.set_room(StationBox::Room::tight);
    stage.run_for(5s);
    north.set_room(StationBox::Room::plenty);
  }

  Json entry_at_hub(const std::string& key) {
    return world.hub.rows([&](hub::Hub& hub, const auto& rows) { show_entry(hub, key, rows); })
        .at(0);
  }
  Json north_at_hub() { return world.hub.rows(hub::list_stations).at(0); }

  World world{1};
  Stage& stage = world.stage;
  People people{world};
  StationBox& north = world.stations.front();
};

TEST_F(Story, AHeldRecordThatTwoClonesJudgeWasSeenOnce) {
  people.halt(north);
  const std::string key = scan_bad_record();
  world.add_clone(north.take_image(world.new_path("image")), north.config());
  stage.run_for(1s);
  people.resume(north);
  stage.run_for(1s);
  people.resume(world.stations.back());
  heal(world);
  EXPECT_EQ(entry_at_hub(key)["history"].elements().size(), 2U);
  EXPECT_EQ(entry_at_hub(key)["seen_count"].number(), 1U);
}

TEST_F(Story, AnEntryThatAnOldImageHasOpenIsClosedAgain) {
  const std::string key = scan_bad_record();
  const Image image = north.take_image(world.new_path("image"));
  heal(world);
  people.dismiss_at_hub();
  heal(world);
  restore(image);
  ASSERT_EQ(north.model().entries().at(key).state, EntryState::open);
  heal(world);
  EXPECT_EQ(north.model().entries().at(key).state, EntryState::dismissed);
}

TEST_F(Story, AnOldImageGetsTheCommandKeyThatReplacedItsOwn) {
  const Image image = north.take_image(world.new_path("image"));
  people.rotate_key();
  heal(world);
  restore(image);
  heal(world);
  EXPECT_EQ(north_at_hub()["command_key"].text(), world.hub.hub().keys.newest().public_key().id());
}

TEST_F(Story, ARestoredHubDoesNotRepeatAHaltThatHasBeenLifted) {
  const std::uint64_t halt = order(CommandName::halt);
  world.hub.back_up();
  heal(world);
  ASSERT_TRUE(people.resume(north));
  heal(world);
  free_what_is_acked();
  world.hub.restore();
  heal(world);
  EXPECT_EQ(north.model().halt(), "");
  EXPECT_EQ(world.hub.hub().database.commands.at(halt).state, hub::CommandState::done);
}

TEST_F(Story, ARestoredHubReportsTheGapOfAnIdleStationThatFreedAllItCould) {
  world.hub.back_up();
  people.halt(north);
  people.resume(north);
  heal(world);
  free_what_is_acked();
  world.hub.restore();
  heal(world);
  EXPECT_EQ(north_at_hub()["gaps"].elements().size(), 1U);
}

TEST_F(Story, AnOldImageFillsTheGapThatItsLaterSelfLeft) {
  world.hub.back_up();
  people.halt(north);
  // It is held, so the gap will end before it.
  scan_bad_record();
  stage.run_for(5s);
  const Image not_yet_freed = north.take_image(world.new_path("image"));
  free_what_is_acked();
  world.hub.restore();
  stage.run_for(20s);
  ASSERT_EQ(north_at_hub()["gaps"].elements().size(), 1U);
  restore(not_yet_freed);
  heal(world);
  EXPECT_TRUE(north_at_hub()["gaps"].elements().empty());
}

}  // namespace
}  // namespace redtag::simulation
