// The limits on what the `redtag` command is given.

#include "tests/cli/expectations.hpp"
#include "tests/limits/bulk.hpp"
#include "tests/limits/memory_cap.hpp"

namespace redtag::testing {
namespace {

class Input : public ::testing::Test {
 protected:
  Finished capped(const Arguments& arguments, std::string_view input = {}) const {
    return run_capped(station_.command(arguments), input);
  }

  // The record's verdict row has these words.
  void expect_verdict(std::string_view record, std::string_view words) const {
    const Finished finished = capped({"submit", "--json", "-"}, record);
    EXPECT_TRUE(mentions(finished.out, words)) << shortened(finished.out + finished.err, 400);
  }

  Finished submit_csv(std::string_view rows) const {
    return capped({"submit", "--quiet", station_.folder().write("rows.csv", rows)});
  }

  Finished load_rules(std::string_view rules) const {
    return capped({"check", "--rules", station_.folder().write("rules.json", rules), "-"}, "{}");
  }

  Finished load_config(std::string_view config) const {
    station_.configure(config);
    return capped({"submit", "-"}, card(1));
  }

  StationProgram station_{kNeverHalt};
};

TEST_F(Input, ARecordsSize) {
  expect_verdict(padded_card(kMiB), R"("verdict":"accepted")");
  expect_verdict(card_of_size(kMiB + 1), "too_large");
  expect_verdict(std::string(20 * kMiB, 'x'), "too_large");
  expect_verdict(std::string(kMiB, '"'), "not_json");
  expect_verdict(std::string(kMiB, '\xFF'), "not_utf8");
  EXPECT_EQ(capped({"verify"}).status, 0);
}

// Its work order is also its ledger key, and each of its quotes is escaped once more.
TEST_F(Input, TheCostliestRecord) {
  const std::string quotes = times(kMiB / 2 - 50, "\\\"");
  const std::string record = card_of_size(100).insert(98, quotes);
  EXPECT_EQ(run_capped(station_.command({"submit", "-"}), record).status, 0);
  EXPECT_EQ(station_.count("accepted"), 1U);
}

TEST_F(Input, ARecordsValues) {
  expect_verdict('[' + times(49'998, "0,") + "0]", R"("code":"type")");
  expect_verdict('[' + times(49'999, "0,") + "0]", "more than 50,000 keys and values");
  expect_verdict('[' + times(kMiB / 2 - 2, "0,") + "0]", "too_many_values");
  expect_verdict('{' + times(99'999, R"("#":0,)") + R"("a":0})", "too_many_values");
  expect_verdict(std::string(kMiB, '['), "too_deep");
}

TEST_F(Input, ARecordsViolations) {
  expect_verdict('{' + times(24'000, R"("a key of some length #":"and a value",)") + R"("a":0})",
                 "23,905 more violations");
  const std::string wide =
      '{' + times(100, '"' + std::string(64, '\x7F') + R"(#":0,)") + R"("a":0})";
  EXPECT_EQ(capped({"submit", "--json", "-"}, times(long_form() ? 400 : 5, wide + "\n")).status, 0);
}

TEST_F(Input, Tables) {
  const std::string header = "part number,work order id";
  EXPECT_TRUE(ends_with(submit_csv(header + "\nx" + std::string(16'384, ',')), 1, "16,384 cells"));
  EXPECT_TRUE(ends_with(submit_csv(times(100, "title\n") + header + "\nx,y"), 1, "header"));
  EXPECT_TRUE(ends_with(submit_csv(std::string(65'536, 't') + "\n" + header), 1, "header"));
  EXPECT_TRUE(ends_with(submit_csv(header + "\n\"" + times(1025, std::string(1023, 'x') + "\n")), 1,
                        "not closed within 1 MiB"));
}

TEST_F(Input, ALongHeadingIsNotRepeatedInEveryRow) {
  const std::string header = std::string(60'000, 'h') + ",part number,work order id\n";
  EXPECT_EQ(submit_csv(header + times(400, "#\n")).status, 0);
  EXPECT_EQ(station_.count("quarantined"), 400U);
}

TEST_F(Input, Corrections) {
  const std::string key = station_.row({"submit", "-"}, bad_card(1))["quarantine_key"].text();
  const auto correct = [&](const Path& name, std::string_view text) {
    return capped({"redrive", key, station_.folder().write(name, text)});
  };
  EXPECT_TRUE(ends_with(correct("a.jsonl", times(1001, "{}\n")), 1, "1000 records"));
  EXPECT_TRUE(ends_with(correct("a.jsonl", card_of_size(kMiB + 1)), 1, "at most 1 MiB"));
  const std::string wide = "part number,work order id\n" + times(100, times(1000, "x,") + "\n");
  EXPECT_TRUE(ends_with(correct("a.csv", wide), 1, "fields may have at most 1 MiB"));
  const Path largest = station_.folder().write("a.jsonl", card_of_size(kMiB));
  EXPECT_EQ(run_capped(station_.command({"redrive", key, largest}), {}, kWorstMemory).status, 0);
}

TEST_F(Input, LargeRecordsAreListedAFewAtATime) {
  if (!long_form()) GTEST_SKIP() << "only in the long form";
  const std::string key = station_.row({"submit", "-"}, bad_card(1))["quarantine_key"].text();
  std::string lines;
  for (std::size_t number = 0; number < 6; ++number) {
    station_.run({"redrive", key, station_.folder().write("a.jsonl", std::string(kMiB, 'x'))});
    lines += padded_card(kMiB, number) + "\n";
  }
  EXPECT_EQ(capped({"submit", "-"}, lines).status, 0);
  EXPECT_EQ(Json::parse(capped({"show", "--json", key}).out)["history_omitted"].number(), 5U);
  const std::string order = Json::parse(padded_card(100))["work_order_id"].text();
  EXPECT_EQ(rows_of(capped({"ledger", "--json", "--key", order + ":N1A"}).out).size(), 6U);
}

TEST_F(Input, Names) {
  EXPECT_TRUE(ends_with(capped({"submit", "--job", std::string(257, 'j'), "-"}), 2, "256 bytes"));
  EXPECT_TRUE(ends_with(capped({"halt", "--by", "a", "--reason", std::string(2000, 'r')}), 2,
                        "2000 bytes"));
}

TEST_F(Input, RuleSets) {
  const auto pattern = [](const std::string& text) { return R"({"pattern":")" + text + "\"}"; };
  for (const auto& [rules, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"{}" + std::string(kMiB - 1, ' '), "larger than"},
           {R"({"enum":[)" + times(49'997, "#,") + "0]}", "50,000 keys and values"},
           {R"({"prefixItems":[)" + times(9'999, "true,") + "true]}", "10,000 schemas"},
           {R"({"properties":{")" + std::string(1000, 'k') + "\":{}}}", "1,000 bytes"},
           {pattern(std::string(10'001, 'a')), "too long"},
           {pattern("a{1001}"), "1001"},
           {R"({"allOf":[)" + times(251, pattern("#a{1000}") + ",") + "{}]}", "too large together"},
           {R"({"x-redtag":{"ledger_key":[)" + times(64, R"("#",)") + R"("a"]}})", "64 entries"}}) {
    EXPECT_TRUE(ends_with(load_rules(rules), 2, complaint)) << complaint;
  }
}

// A list is sorted in memory, so the station's cap does not hold for it.
TEST_F(Input, SiteLists) {
  const auto add = [&](std::string_view values) {
    const Path file = station_.folder().write("list.txt", values);
    return run_capped(station_.command({"lists", "add", file}), {}, kHubMemory);
  };
  EXPECT_TRUE(ends_with(add(std::string(129, 'V')), 2, "128"));
  if (!long_form()) return;
  EXPECT_TRUE(ends_with(add(times(1'000'001, "V\n")), 2, "1,000,000 rows"));
}

TEST_F(Input, Configuration) {
  for (const auto& [config, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"{}" + std::string(kMiB - 1, ' '), "larger than"},
           {R"({"interlock":{"on_halt":[)" + times(9'998, "0,") + "0]}}", "10,000 values"},
           {R"({"hot_folders":[)" + times(64, R"({"path":"#"},)") + R"({"path":"a"}]})", "64 fold"},
           {R"({"halt":{"window":100001}})", "1 to 100000"},
           {R"({"store":{"max_mb":1048577}})", "store.max_mb"},
           {R"({"interlock":{"retries":101}})", "0 to 100"},
           {R"({"mqtt":{"heartbeat_seconds":3601}})", "1 to 3600"},
           {R"({"station_id":")" + std::string(65, 's') + "\"}", "1 to 64"}}) {
    EXPECT_TRUE(ends_with(load_config(config), 2, complaint)) << complaint;
  }
}

}  // namespace
}  // namespace redtag::testing
