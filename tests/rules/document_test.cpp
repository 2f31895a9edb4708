#include <random>

#include "tests/rules/judged.hpp"

namespace redtag::testing {
namespace {

using namespace std::string_literals;

std::string parse_code(std::string_view bytes) {
  const auto violation = Document().parse(bytes);
  return violation ? violation->code : "";
}

TEST(Document, NamesWhatIsWrong) {
  for (const auto& [bytes, code] : std::vector<std::pair<std::string, std::string>>{
           {"", "not_json"},
           {R"({"a": 1)", "not_json"},
           {R"({"a": 1} x)", "not_json"},
           {R"({"a": 24.})", "not_json"},
           {R"({"a": NaN})", "not_json"},
           {R"({"a": "\ud800"})", "not_json"},
           {"{\"a\": \"x\ty\"}", "not_json"},
           {"{\"a\": \"\xff\"}", "not_utf8"},
           {"{\"a\": \"x\0\"}"s, "nul_byte"},
           {"{\"a\": 1\0}"s, "nul_byte"},
           {"{\"a\": true\0}"s, "nul_byte"},
           {"{}\0"s, "nul_byte"},
           {"1\0"s, "nul_byte"},
           {R"({"b": "007", "a": 024})", "leading_zero"},
           {R"([1, 18446744073709551616])", "huge_number"},
           {R"([-9223372036854775809])", "huge_number"},
           {R"({"a": 1e999})", "huge_number"},
           {R"([18446744073709551615, "\u0000"])", ""},
       }) {
    EXPECT_EQ(parse_code(bytes), code) << printable(bytes);
  }
  EXPECT_EQ(messages(RuleSet::basic(), card("1", "024")),
            Texts{"The record holds 024; a JSON number cannot have a leading zero."});
}

TEST(Document, TakesExactly64Levels) {
  Document document;
  for (const char* innermost : {"[]", "{}", "[1]", R"({"a": "[["})"}) {
    for (const std::size_t depth : {63U, 64U, 65U, 64U, 66U, 100'000U}) {
      const auto violation =
          document.parse(std::string(depth - 1, '[') + innermost + std::string(depth - 1, ']'));
      EXPECT_EQ(violation ? violation->code : "", depth > 64 ? "too_deep" : "") << depth;
    }
  }
}

TEST(RepeatedKeys, AreFoundAtAnyDepthAndHoweverSpelled) {
  EXPECT_EQ(broken("true", R"({"p": [{}, {"s": 1, "\u0073": 1, "s": 2}], "a": 1, "a": 1})"),
            (Texts{"p.1.s:repeated_key", "a:repeated_key"}));
}

TEST(RepeatedKeys, AreFoundAmongVeryMany) {
  const std::string members =
      joined(24'000, [](std::size_t index) { return '"' + std::to_string(index) + "\":0"; });
  EXPECT_EQ(broken("true", '{' + members + '}'), Texts{});
  EXPECT_EQ(broken("true", '{' + members + R"(,"777":0})"), Texts{"777:repeated_key"});
}

TEST(Violations, AreShortAndPrintableWhateverTheRecordHolds) {
  const std::string hostile = R"(\u001b[2J\u202e\u0000é)" + joined(999, [](auto) { return "é"; });
  const std::string seed = card('"' + hostile + '"', "240", "[{}]", '"' + hostile + R"(": 0.5)");
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string record = seed;
    if (round > 0) record[random() % record.size()] = static_cast<char>(random());
    const Judgement judgement = judged(RuleSet::basic(), record);
    ASSERT_FALSE(judgement.valid());
    for (const Violation& each : judgement.violations) {
      const std::string all = each.location + each.cause + each.message;
      ASSERT_EQ(printable(all), all);
      ASSERT_LT(all.size(), 500U);
    }
  }
}

TEST(Violations, StopAtTheCapAndSayHowManyMore) {
  const RuleSet rules = RuleSet::compile(R"({"items": {"type": "string"}})");
  const auto zeros = [](std::size_t count) {
    return '[' + joined(count, [](auto) { return "0"; }) + ']';
  };
  EXPECT_EQ(broken(rules, zeros(100)).back(), "99:type");
  const Texts all = messages(rules, zeros(5100));
  EXPECT_EQ(all.size(), 101U);
  EXPECT_EQ(all.back(), "The record has 5,000 more violations.");
}

}  // namespace
}  // namespace redtag::testing
