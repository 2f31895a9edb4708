#include <gtest/gtest.h>

#include "agent/station/redrive.hpp"
#include "tests/station/bench.hpp"
#include "tests/support/fails_with.hpp"

namespace redtag::testing {
namespace {

class RulesChange : public ::testing::Test {
 protected:
  void use_rules(std::string text) {
    bench_.config.rules = RuleSet::compile(std::move(text));
    bench_.restart();
  }

  Bench bench_{{.threshold = Rate::of(1)}};
};

// Enough records that the sighting filter is in use.
TEST_F(RulesChange, AKnownKeyIsASightingWhateverTodaysRulesSay) {
  bench_.submit(cards(1, 3000, 1));
  use_rules("{}");
  const auto verdicts = bench_.submit(cards(1, 3001, 1));
  for (std::size_t index = 0; index < 3000; ++index)
    ASSERT_EQ(verdicts[index]["seen_count"].number(), 2U);
  EXPECT_EQ(verdicts.back()["verdict"].text(), "accepted");
}

TEST_F(RulesChange, EachVerdictNamesTheRulesThatGaveItAndTheyAreKept) {
  const std::string key = bench_.submit(bad_card(1))[0]["quarantine_key"].text();
  use_rules("{}");
  bench_.submit(card(1));
  const std::string hash = bench_.show(key)["rules"].text();
  EXPECT_EQ(bench_.ask("rules", fmt::format(R"({{"hash":"{}"}})", hash)).bytes("text"),
            RuleSet::basic().text());
}

TEST_F(RulesChange, OtherLedgerFieldsDoNotMakeAnOldLineLookNew) {
  bench_.submit(card(1, 24, "bac-27"));
  use_rules(R"({"properties": {"aircraft_registration": {}},
                "x-redtag": {"ledger_key": ["aircraft_registration"], "part_numbers": []}})");
  EXPECT_EQ(bench_.submit(card(1, 24, "bac-27"))[0]["verdict"].text(), "duplicate");
  EXPECT_EQ(bench_.submit(card(2))[0]["ledger_key"].text(), "N512DL");
  EXPECT_TRUE(bench_.ask("verify")["ok"].flag_or());
}

TEST_F(RulesChange, ABulkRedriveFilesWhatNowPassesAndLeavesTheRest) {
  bench_.submit(bad_card(1) + "\nnot json\n");
  for (int sighting = 0; sighting < 6; ++sighting) bench_.submit(bad_card(2));
  const std::uint64_t events = bench_.count("sequence");
  EXPECT_EQ(bench_.perform("redrive-all", Bench::kSigned).size(), 2U);
  EXPECT_EQ(bench_.count("sequence"), events);

  use_rules("{}");
  EXPECT_EQ(bench_.perform("redrive-preview")[0]["outcome"].text(), "committed");
  EXPECT_EQ(bench_.count("sequence"), events);
  bench_.perform("redrive-all", Bench::kSigned);
  EXPECT_EQ(bench_.perform("ledger").size(), 1U);
  EXPECT_EQ(bench_.perform("list", R"({"state":"escalated"})").size(), 1U);
  EXPECT_EQ(bench_.count("open_entries"), 2U);
  EXPECT_EQ(bench_.count("accepted"), 0U);
}

TEST_F(RulesChange, LongWorkGoesOnAfterACrash) {
  bench_.submit(cards(1, 4500, 1));
  bench_.perform("halt", Bench::kSigned);
  bench_.submit(cards(10'000, 9000));
  use_rules("{}");
  for (const std::string_view operation : {"redrive-all", "resume"}) {
    const Page first =
        perform_step(bench_.station(), operation_named(operation), Json::parse(Bench::kSigned), {});
    ASSERT_FALSE(first.next.empty());
  }
  bench_.restart();
  EXPECT_EQ(bench_.submit(card(20'000))[0]["verdict"].text(), "held");
  while (bench_.station().continue_work()) {
  }
  EXPECT_EQ(bench_.count("open_entries"), 0U);
  EXPECT_EQ(bench_.count("accepted"), 9001U);
  EXPECT_EQ(bench_.ask("verify")["ledger_lines"].number(), 13'501U);
}

}  // namespace
}  // namespace redtag::testing
