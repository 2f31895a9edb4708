#include <unistd.h>

#include "tests/faults/harm.hpp"
#include "tests/power/disk.hpp"

namespace redtag::testing {
namespace {

// Kills a salvage just before each call that changes what is on the disk for good. `after_kill` may
// cut the power, too. The store must be the damaged one or the new one, and the next try must work.
void interrupt_each_step(const StationProgram& station, const std::function<void()>& after_kill) {
  for (std::uint64_t box = 0; box < 3; ++box) feed(station, cards(box * 10, 10, 5));
  spoil_block_with(station, "WO-11:");
  const std::string damaged = store_of(station);
  const Scratch before;
  copy(station.data(), before.path());

  std::map<bool, unsigned> left_damaged;
  for (const std::string_view call : {"fsync", "fdatasync"}) {
    for (unsigned count = 1;; ++count) {
      SCOPED_TRACE(fmt::format("{} {}", call, count));
      for (const auto& old : std::filesystem::directory_iterator(station.data())) remove_all(old);
      copy(before.path(), station.data());
      syncfs(File::for_reading(station.data()).descriptor());

      Arguments traced{"strace",
                       "-o",
                       "/dev/null",
                       "-E",
                       "ASAN_OPTIONS=detect_leaks=0",
                       "-e",
                       fmt::format("inject={}:signal=KILL:when={}", call, count)};
      for (const std::string& word : station.command({"salvage"})) traced.push_back(word);
      const Finished killed = run(traced);
      after_kill();
      const bool untouched = store_of(station) == damaged;
      ++left_damaged[untouched];
      const Json report = station.row({"salvage"});
      EXPECT_EQ(report["salvaged"].flag_or(), untouched);
      EXPECT_EQ(station.row({"verify"})["received"].number(), 20U);
      const Digest digest = sha256({damaged});
      EXPECT_TRUE(contents_of(station.data() / "damaged" / (to_hex({digest.data(), 8}) + ".mdb")) ==
                  damaged);
      if (killed.status == 0) break;
      ASSERT_EQ(killed.status, 128 + SIGKILL) << killed;
    }
  }
  EXPECT_GT(left_damaged[true], 5U);
  EXPECT_GT(left_damaged[false], 2U);
}

class InterruptedSalvage : public ::testing::Test {
 protected:
  void SetUp() override {
    if (REDTAG_CROSS_BUILD != 0 || run({"sh", "-c", "strace -o /dev/null true"}).status != 0) {
      GTEST_SKIP() << "this needs strace, and the right to trace";
    }
  }

  StationProgram station_;
};

TEST_F(InterruptedSalvage, ByAKill) {
  interrupt_each_step(station_, [] {});
}

TEST_F(InterruptedSalvage, ByAPowerCut) {
  if (const auto why = Disk::unavailable()) GTEST_SKIP() << *why;
  Disk disk(station_.data(), "");
  interrupt_each_step(station_, [&] { disk.cut_power(); });
}

}  // namespace
}  // namespace redtag::testing
