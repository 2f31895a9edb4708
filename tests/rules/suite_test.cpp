// The official JSON Schema tests for draft 2020-12.

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <simdjson.h>

#include <set>

#include "agent/rules/rule_set.hpp"
#include "platform/error.hpp"
#include "tests/support/scratch.hpp"

namespace redtag {
namespace {

struct SuiteScore {
  std::size_t right = 0;
  std::size_t refused = 0;
  std::set<std::string> different;
};

std::optional<RuleSet> loaded(simdjson::dom::element schema) {
  try {
    return RuleSet::compile(simdjson::minify(schema));
  } catch (const Error& error) {
    EXPECT_EQ(error.fault(), Fault::usage);
    return std::nullopt;
  }
}

void run_suite_file(const Path& file, SuiteScore& score) {
  simdjson::dom::parser parser;
  Document document;
  const simdjson::dom::array groups = parser.load(file.string());
  for (const simdjson::dom::element group : groups) {
    const auto rules = loaded(group["schema"]);
    for (const simdjson::dom::element test : simdjson::dom::array(group["tests"])) {
      if (!rules) {
        ++score.refused;
      } else if (rules->judge(simdjson::minify(test["data"]), document).valid() ==
                 bool(test["valid"])) {
        ++score.right;
      } else {
        score.different.emplace(std::string_view(test["description"]));
      }
    }
  }
}

TEST(OfficialSuite, RequiredCasesAreRightOrRefused) {
  const auto folder = testing::outside_data("json-schema-suite/tests/draft2020-12");
  if (!folder) GTEST_SKIP() << "the JSON Schema test suite is not here";
  SuiteScore score;
  for (const auto& entry : std::filesystem::directory_iterator(*folder)) {
    if (entry.is_regular_file()) run_suite_file(entry.path(), score);
  }
  fmt::print("{} right, {} refused at load, {} different\n", score.right, score.refused,
             score.different.size());
  EXPECT_GE(score.right, 900U);
  EXPECT_EQ(score.right + score.refused + score.different.size(), 1299U);
  EXPECT_EQ(score.different, (std::set<std::string>{
                                 "a float with zero fractional part is an integer",
                                 "invalid date string is only an annotation by default",
                                 "invalid date-time string is only an annotation by default",
                             }));
}

TEST(OfficialSuite, OptionalCasesForDatesAndPatternsAreRight) {
  const auto folder = testing::outside_data("json-schema-suite/tests/draft2020-12/optional");
  if (!folder) GTEST_SKIP() << "the JSON Schema test suite is not here";
  SuiteScore score;
  for (const char* file : {"format/date.json", "format/date-time.json", "ecmascript-regex.json",
                           "non-bmp-regex.json"}) {
    run_suite_file(*folder / file, score);
  }
  EXPECT_EQ(score.refused, 0U);
  EXPECT_EQ(score.different, std::set<std::string>{});
}

}  // namespace
}  // namespace redtag
