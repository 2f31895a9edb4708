#include "tests/faults/harm.hpp"

namespace redtag::testing {
namespace {

constexpr std::uint64_t kEntriesListed = 2500;

void expect_intake_to_go_on(const StationProgram& station, std::uint64_t first) {
  const std::uintmax_t size = file_size(station.data() / "data.mdb");
  Process submit(station.command({"submit", "--json", "-"}));
  for (std::uint64_t order = first; order < first + 150; ++order) {
    submit.write(cards(order, 1));
    ASSERT_TRUE(submit.read_line()) << submit.err();
  }
  // With pages pinned, each commit would add five or more.
  EXPECT_LT(file_size(station.data() / "data.mdb") - size, 150U * 2048);
}

TEST(PausedReader, NeitherStopsIntakeNorSwellsTheStoreWithAnAgentOrWithout) {
  StationProgram station(kNeverHalt);
  feed(station, cards(1, kEntriesListed, 1));
  for (const bool agent : {false, true}) {
    if (agent) station.start();
    // Nobody reads the rest, so it waits between two steps.
    Process list(station.command({"list", "--json"}));
    ASSERT_TRUE(list.read_line());
    list.signal(SIGSTOP);
    expect_intake_to_go_on(station, agent ? 1000 : 0);
    EXPECT_EQ(list.stop(SIGKILL).status, 128 + SIGKILL);
    expect_intake_to_go_on(station, agent ? 3000 : 2000);
  }
  EXPECT_EQ(station.row({"verify"})["received"].number(), kEntriesListed + 600);
}

// `verify` with no agent holds the lock nearly all the time.
TEST(PausedReader, ThatIsSuspendedFromItsTerminalLetsGoOfTheLockFirst) {
  const StationProgram station;
  feed(station, cards(1, 8000));
  Process verify(station.command({"verify"}));
  const Path process = fmt::format("/proc/{}", verify.pid());
  ASSERT_TRUE(eventually(
      [&] { return mentions(contents_of(process / "maps"), "data.mdb") || !verify.running(); }));
  if (verify.running()) verify.signal(SIGTSTP);
  feed(station, card(0));
  if (verify.running()) verify.signal(SIGCONT);
  EXPECT_EQ(verify.wait().status, 0);
}

}  // namespace
}  // namespace redtag::testing
