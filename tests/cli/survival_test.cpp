#include <unistd.h>

#include <csignal>
#include <deque>

#include "tests/cli/expectations.hpp"

namespace redtag::testing {
namespace {

std::string data_file_of(const StationProgram& station) {
  return read_file(station.data() / "data.mdb", 1U << 26U);
}

TEST(Survival, AKillLosesNoVerdictThatWasPrinted) {
  const StationProgram station;
  const Path input = station.folder().write("large.jsonl", cards(1, 60'000, 100));
  for (const std::uint64_t verdicts_before_kill : {1U, 9000U, 20'000U}) {
    const std::uint64_t before = station.count("received");
    Process submit(station.command({"submit", "--json", input}));
    for (std::uint64_t read = 0; read < verdicts_before_kill; ++read)
      ASSERT_TRUE(submit.read_line());
    const Finished killed = submit.stop(SIGKILL);
    ASSERT_EQ(killed.status, 128 + SIGKILL);
    const auto printed =
        verdicts_before_kill + static_cast<std::uint64_t>(std::ranges::count(killed.out, '\n'));

    const Json sound = station.row({"verify"});
    EXPECT_GE(sound["received"].number() - before, printed);
    EXPECT_GE(sound["ledger_lines"].number() + sound["entries"].number(), printed);
  }
  station.rows({"submit", "--quiet", input});
  EXPECT_EQ(station.count("accepted"), 59'400U);
  EXPECT_EQ(station.count("open_entries"), 600U);
}

TEST(Survival, SeveralCommandsShareAStoreAndAnAgentComesAndGoes) {
  StationProgram station(kNeverHalt);
  std::deque<Process> submits;
  for (int count = 0; count < 3; ++count)
    submits.emplace_back(station.command({"submit", "--json", "-"}));
  for (std::uint64_t round = 0; round < 3; ++round) {
    if (round == 1) station.start();
    if (round == 2) station.stop(SIGKILL);
    for (Process& submit : submits) submit.write(cards(round * 1200, 1200, 10));
    for (Process& submit : submits) {
      for (int line = 0; line < 1200; ++line) ASSERT_TRUE(submit.read_line()) << submit.err();
    }
  }
  for (Process& submit : submits) EXPECT_EQ(submit.wait().status, 0);
  EXPECT_EQ(station.row({"verify"})["accepted"].number(), 3240U);
  const auto entries = station.rows({"list"});
  EXPECT_EQ(entries.size(), 360U);
  for (const Json& entry : entries) ASSERT_EQ(entry["seen_count"].number(), 3U);
}

TEST(Survival, AFullStoreSaysWhereItStoppedAndGoesOnWhenThereIsRoom) {
  const StationProgram station(R"({"store": {"max_mb": 1}})");
  const Path input = station.folder().write("large.jsonl", cards(1, 60'000));
  const Finished full = station.run({"submit", "--quiet", input});
  EXPECT_TRUE(ends_with(
      full, 1,
      fmt::format("stopped at line {}: the store is full", station.count("received") + 1)));
  EXPECT_EQ(station.run({"gate"}).status, 3);
  station.configure("{}");
  EXPECT_EQ(station.run({"gate"}).status, 0);
}

TEST(Survival, AListingThatLostRowsToADamagedPageSaysSo) {
  const StationProgram station(kNeverHalt);
  station.rows({"submit", "--quiet", "-"}, cards(1, 200, 1));
  const auto key = from_hex(station.rows({"list"}).at(100)["quarantine_key"].text());
  std::string bytes = data_file_of(station);
  // In each page that holds this key, lower the count of rows by one.
  const auto page_size = static_cast<std::size_t>(getpagesize());
  for (std::size_t at = 0; (at = bytes.find(*key, at + 1)) != std::string::npos;) {
    *as_unsigned(&bytes[at / page_size * page_size + sizeof(std::size_t) + 4]) -= 2;
  }
  station.folder().write("data/data.mdb", bytes);
  EXPECT_TRUE(ends_with(station.run({"list"}), 1, "cannot be reached"));
}

TEST(Survival, ADamagedStoreIsReportedAndLeftAlone) {
  const StationProgram station;
  station.rows({"submit", "--quiet", "-"}, cards(1, 5000, 100));
  const std::string sound = data_file_of(station);
  std::string scrambled = sound;
  for (std::size_t at = 8192; at < sound.size(); at += 4096)
    scrambled.replace(at + 10, 40, 40, '\x7e');

  for (const std::string& damaged : {sound.substr(0, sound.size() / 2), sound.substr(0, 100),
                                     std::string(), std::string(sound.size(), '\0'), scrambled}) {
    station.folder().write("data/data.mdb", damaged);
    for (const Arguments& command : {Arguments{"submit", "-"}, {"gate"}, {"verify"}}) {
      EXPECT_TRUE(ends_with(station.run(command, card(0)), 1, "data.mdb")) << command[0];
    }
    EXPECT_TRUE(data_file_of(station) == damaged);
  }
}

}  // namespace
}  // namespace redtag::testing
