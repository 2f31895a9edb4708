#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include "tests/faults/harm.hpp"

namespace redtag::testing {
namespace {

// A file system of 16 MiB over a folder, which only this process and its children see.
class SmallDisk {
 public:
  explicit SmallDisk(Path folder) : folder_(std::move(folder)) {
    make_folder(folder_);
    mounted_ = unshare(CLONE_NEWNS) == 0 &&
               mount("none", "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
               mount("tmpfs", folder_.c_str(), "tmpfs", 0, "size=16m") == 0;
  }
  SmallDisk(const SmallDisk&) = delete;
  SmallDisk& operator=(const SmallDisk&) = delete;
  ~SmallDisk() {
    if (mounted_) umount2(folder_.c_str(), MNT_DETACH);
  }

  bool mounted() const { return mounted_; }
  void fill() const {
    const File filler = File::open(folder_ / "filler", O_WRONLY | O_CREAT | O_APPEND);
    const std::string page(4096, 'x');
    while (write(filler.descriptor(), page.data(), page.size()) > 0) {
    }
    EXPECT_EQ(errno, ENOSPC);
  }
  void make_room() const { remove(folder_ / "filler"); }

 private:
  Path folder_;
  bool mounted_;
};

constexpr std::string_view kNoMount = "this needs the right to mount a tmpfs";

TEST(FullDisk, RefusesRecordsButCommitsEveryOtherCommand) {
  const StationProgram station(fmt::format(R"({{{} "poison_limit": 5}})", kTellingHooks));
  const SmallDisk disk(station.data());
  if (!disk.mounted()) GTEST_SKIP() << kNoMount;
  feed(station, cards(1, 100, 10));
  const std::vector<Json> entries = station.rows({"list"});

  disk.fill();
  EXPECT_TRUE(ends_with(station.run({"submit", "-"}, card(101)), 1, "is full; intake goes on"));
  EXPECT_TRUE(scanner_is(station, false));
  const std::uintmax_t size = file_size(station.data() / "data.mdb");
  for (const Json& entry : entries) {
    disk.fill();
    const std::string reason = to_hex(random_bytes(900));
    station.row({"dismiss", entry["quarantine_key"].text(), "--reason", reason});
  }
  disk.fill();
  station.row({"halt", "--reason", "no room"});
  // Or freed pages alone would have served.
  EXPECT_GT(file_size(station.data() / "data.mdb"), size);
  const Json status = station.row({"status"});
  EXPECT_EQ(status["halt"]["cause"].text(), "no room");
  EXPECT_EQ(status["open_entries"].number(), 0U);

  disk.make_room();
  station.row({"resume", "--reason", "there is room"});
  EXPECT_TRUE(scanner_is(station, true));
  feed(station, card(101));
  EXPECT_EQ(station.row({"verify"})["received"].number(), 101U);
}

TEST(FullDisk, AnAgentStartsOnItSyncsObeysTheHubAndLeavesItsInputUntilThereIsRoom) {
  Fleet fleet;
  FleetStation& station = fleet.enroll(
      "hangar-1", fmt::format(R"({}{} "hot_folders": [{{"path": "scans", "sweep_seconds": 1}}],)",
                              kLenient, kTellingHooks));
  const SmallDisk disk(station.data());
  if (!disk.mounted()) GTEST_SKIP() << kNoMount;
  feed(station, cards(1, 300, 10));
  disk.fill();
  const Path input = station.folder().write("scans/box.jsonl", cards(301, 50));
  station.start();

  EXPECT_TRUE(scanner_is(station, false));
  EXPECT_EQ(post_to(station, "/v1/records", card(400)).status, 507);
  EXPECT_TRUE(Fleet::drained(station));
  EXPECT_TRUE(eventually([&] { return !alerts_of(fleet, "station_halted").empty(); }));
  fleet.rows({"command", "hangar-1", "halt", "--reason", "no room", "--wait", "60"});
  station.stop(SIGKILL);
  EXPECT_EQ(station.row({"status"})["halt"]["cause"].text(), "no room");
  EXPECT_EQ(station.count("received"), 300U);
  EXPECT_EQ(contents_of(input), cards(301, 50));

  station.start();
  station.row({"resume", "--reason", "soon"}, {}, 3);
  disk.make_room();
  EXPECT_TRUE(scanner_is(station, true));
  EXPECT_TRUE(eventually([&] { return !exists(input); }));
  EXPECT_EQ(station.count("received"), 350U);
  EXPECT_TRUE(Fleet::drained(station));
  EXPECT_EQ(fleet.rows({"ledger"}).size(), 320U);
}

TEST(FullDisk, ASalvageThatHasNoRoomChangesNothing) {
  const StationProgram station;
  const SmallDisk disk(station.data());
  if (!disk.mounted()) GTEST_SKIP() << kNoMount;
  feed(station, cards(1, 10));
  feed(station, cards(11, 10));
  spoil_block_with(station, "WO-1:");
  const std::string damaged = store_of(station);
  disk.fill();
  EXPECT_TRUE(ends_with(station.run({"salvage"}), 1, "No space left"));
  EXPECT_TRUE(store_of(station) == damaged);
  disk.make_room();
  EXPECT_EQ(station.row({"salvage"})["received"].number(), 10U);
}

TEST(FullStore, StopsTheScannerUntilTheHubAcksAndThenTakesTheRest) {
  Fleet fleet;
  fleet.stop_hub(SIGTERM);
  FleetStation& station =
      fleet.enroll("hangar-1", fmt::format(R"({} "store": {{"max_mb": 1}},)", kTellingHooks));
  station.start();
  std::uint64_t taken = 0;
  while (post_to(station, "/v1/records?report=refused", dense_cards(taken, 500)).status == 200)
    taken += 500;
  EXPECT_TRUE(ends_with(station.run({"submit", "-"}, card(taken)), 1, "the store is full"));
  EXPECT_TRUE(scanner_is(station, false));
  EXPECT_EQ(station.count("received"), taken);
  EXPECT_EQ(station.count("anchor"), 0U);

  fleet.start_hub();
  EXPECT_TRUE(scanner_is(station, true));
  feed(station, card(taken));
  EXPECT_TRUE(Fleet::drained(station));
  EXPECT_EQ(fleet.rows({"ledger"}).size(), taken + 1);
}

}  // namespace
}  // namespace redtag::testing
