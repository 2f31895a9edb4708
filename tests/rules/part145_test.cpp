#include <fmt/core.h>
#include <simdjson.h>

#include <fstream>
#include <map>

#include "agent/rules/candidates.hpp"
#include "tests/rules/judged.hpp"
#include "tests/support/scratch.hpp"

namespace redtag::testing {
namespace {

const RuleSet& part145() {
  static const RuleSet rules =
      RuleSet::compile(read_file(source_root() / "config/rules/part145.json", kMaxRuleSetBytes));
  return rules;
}

bool takes_registration(const std::string& mark) {
  return judged(part145(), card('"' + mark + '"')).valid();
}

TEST(Part145, KnowsTheGrammarOfRegistrations) {
  for (const char* mark :
       {"N1", "N1A", "N12345", "N1234Z", "N512DL", "G-ABCD", "9V-SKA", "JA801A"}) {
    EXPECT_TRUE(takes_registration(mark)) << mark;
  }
  for (const char* mark :
       {"N", "N012", "N123456", "N1234AB", "N9O8AN", "N12I", "N1A2", "n512dl", "UNKNOWN", ""}) {
    EXPECT_FALSE(takes_registration(mark)) << mark;
  }
}

TEST(Part145, RefusesPlaceholdersAndChaptersThatDoNotExist) {
  for (const std::string part : {"UNKNOWN", "N/A", "none", "TBD", "0000", "---"}) {
    EXPECT_EQ(broken(part145(), card(R"("N1")", "5", '"' + part + '"')), Texts{"part_number:not"});
  }
  EXPECT_EQ(broken(part145(), card(R"("N1")", "70")), Texts{});
  EXPECT_EQ(broken(part145(), card(R"("N1")", "58")), Texts{"ata_chapter:enum"});
}

TEST(Part145, NeedsAWorkOrderAndAPartOrADescription) {
  const std::string start =
      R"({"aircraft_registration": "N1", "ata_chapter": 5, "work_order_id": )";
  EXPECT_EQ(broken(part145(), start + R"("7"})"), Texts{"part_number:required"});
  EXPECT_EQ(broken(part145(), start + R"("7", "description": "Checked"})"), Texts{});
  EXPECT_EQ(broken(part145(), start + R"("", "description": " "})"),
            (Texts{"work_order_id:pattern", "description:pattern"}));
}

TEST(Part145, TakesTheOptionalFieldsAndNamesInAnyScript) {
  for (const std::string name :
       {"José Nuñez", "O'Brien-Smith, Jr.", "山田　太郎", "محمد علي", "अर्जुन"}) {
    EXPECT_EQ(
        broken(part145(), card_with(R"("date": "2027-01-31", "line_number": 2, "serial": "0042",
                "certificate_number": "UK.66.1234A", "technician": ")" +
                                    name + '"')),
        Texts{})
        << name;
  }
}

TEST(Part145, PassesRealRegistrations) {
  const auto path = outside_data("registrations.csv");
  if (!path) GTEST_SKIP() << "the registrations are not here";
  std::ifstream file(*path);
  std::size_t rows = 0;
  std::size_t passed = 0;
  std::string line;
  for (std::getline(file, line); std::getline(file, line);) {
    const std::size_t start = line.find(',') + 1;
    const std::string mark = line.substr(start, line.find(',', start) - start);
    if (!mark.empty()) ++rows;
    if (takes_registration(mark)) ++passed;
  }
  fmt::print("{} of {} registrations pass\n", passed, rows);
  EXPECT_EQ(rows, 16'818U);
  EXPECT_GE(passed * 100, rows * 99);
}

struct Stopped {
  std::size_t stopped = 0;
  std::size_t all = 0;
};

// By level of damage and by whether the reading was right.
std::map<std::string, Stopped> judge_ocr_pairs(const Path& path) {
  std::map<std::string, Stopped> counts;
  std::ifstream file(path);
  simdjson::dom::parser parser;
  for (std::string line; std::getline(file, line);) {
    const simdjson::dom::element pair = parser.parse(line);
    const std::string_view true_part = pair["truth"]["part_number"];
    if (true_part.find_first_of("0123456789") == std::string_view::npos) continue;
    const std::string read = simdjson::minify(pair["ocr"]);
    const bool right = read == simdjson::minify(pair["truth"]);
    const std::string record =
        R"({"confidence":)" + simdjson::minify(pair["confidence"]) + ',' + read.substr(1);
    Stopped& count =
        counts[fmt::format("{} {}", std::string_view(pair["level"]), right ? "right" : "wrong")];
    ++count.all;
    if (!judged(part145(), record).valid()) ++count.stopped;
  }
  return counts;
}

TEST(Part145, StopsMisreadsAndLetsGoodScansThrough) {
  const auto path = outside_data("ocr-pairs.jsonl");
  if (!path) GTEST_SKIP() << "the OCR pairs are not here";
  const auto counts = judge_ocr_pairs(*path);
  for (const auto& [kind, count] : counts) {
    fmt::print("{}: {} of {} stopped\n", kind, count.stopped, count.all);
  }
  for (const char* kind : {"light wrong", "heavy wrong"}) {
    EXPECT_GE(counts.at(kind).stopped * 100, counts.at(kind).all * 90) << kind;
  }
  EXPECT_LE(counts.at("light right").stopped * 100, counts.at("light right").all * 2);
}

Texts offered(const RuleSet& rules, std::string_view record) {
  Texts all;
  for (const Candidate& each : candidates(rules, record)) all.push_back(each.value);
  return all;
}

TEST(Candidates, UndoTheUsualMisreadings) {
  EXPECT_EQ(offered(RuleSet::basic(), card(R"("N512DL")", "240")), (Texts{"24", "40"}));
  EXPECT_EQ(offered(part145(), card(R"("N9O8AN")")).at(0), R"("N908AN")");
  EXPECT_EQ(offered(part145(), card(R"("N9SOAN")")).at(0), R"("N950AN")");
  EXPECT_EQ(offered(part145(), card(R"(" n512dl.")")), Texts{R"("N512DL")"});
  for (const char* chapter : {R"("53")", R"("53.")", R"("$3")", "53.0"}) {
    EXPECT_EQ(offered(part145(), card(R"("N1")", chapter)), Texts{"53"}) << chapter;
  }
  EXPECT_EQ(offered(part145(), card(R"("N1")", "5", "189929")), Texts{R"("189929")"});
}

TEST(Candidates, AreFoundForEachFieldWhateverElseIsWrong) {
  const auto all = candidates(part145(), card(R"("N1.")", R"("24")", R"("A-1")",
                                              R"("x": 1, "confidence": {"ata_chapter": 3})"));
  EXPECT_EQ(all,
            (std::vector<Candidate>{{"aircraft_registration", R"("N1")"}, {"ata_chapter", "24"}}));
}

TEST(Candidates, AreNotInvented) {
  for (const std::string& record :
       Texts{card(), "{", "{}", card("null"), card(R"("N1")", "5", R"("UNKNOWN")"),
             card_with(R"("confidence": {"part_number": 3})"),
             card('"' + std::string(9999, 'O') + '"')}) {
    EXPECT_EQ(offered(part145(), record), Texts{}) << shortened(record, 200);
  }
}

}  // namespace
}  // namespace redtag::testing
