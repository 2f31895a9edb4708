#include "agent/rules/pattern.hpp"

#include <random>

#include "tests/rules/judged.hpp"

namespace redtag::testing {
namespace {

TEST(Pattern, MeansWhatEcmaScriptMeans) {
  struct Case {
    const char* pattern;
    const char* matching;
    const char* other;
  };
  for (const Case& each : std::vector<Case>{
           {"^a$", "a", "a\n"},
           {"^b", "b", "a\nb"},
           {"^.$", "🐲", "\r"},
           {"^.$", "é", "\u2028"},
           {R"(^\s$)", "\u00a0", "\u0085"},
           {R"(^[^\S]$)", "\v", "é"},
           {R"(^\d$)", "7", "٧"},
           {R"(^[\w-.]+$)", "a-.", ","},
           {"^[a-]$", "-", "b"},
           {"^[+--]$", ",", "."},
           {"^[[a]$", "[", "b"},
           {"^[^]$", "\n", ""},
           {"^(a|[])$", "a", "b"},
           {R"(^[\b]$)", "\b", "b"},
           {R"(\bA\b)", "x A", "xA"},
           {R"(^\uD83D\uDC32\u{e9}\x41$)", "🐲éA", "🐲eA"},
           {R"(^(?<tail>N\d+?)$)", "N12", "N"},
           {R"(^\p{Script=Greek}+\P{L}$)", "αβ1", "ab1"},
           {"^[^a]{2}$", "éé", "é"},
       }) {
    const rules::Pattern pattern(each.pattern);
    EXPECT_TRUE(pattern.matches(each.matching)) << each.pattern;
    EXPECT_FALSE(pattern.matches(each.other)) << each.pattern;
  }
}

TEST(Pattern, RefusesByNameWhatItCannotMatch) {
  for (const auto& [source, words] : std::vector<std::pair<std::string, std::string>>{
           {"(?=a)", "lookahead"},
           {"(?<!a)", "lookbehind"},
           {R"((a)\1)", "backreference"},
           {"(?i)a", "(?i"},
           {R"(a\Z)", R"(\Z)"},
           {"a\\", "escape"},
           {"a{,3}", "unescaped {"},
           {"[[:alpha:]]", "unescaped ]"},
           {"[a", "not closed"},
           {"(a", "missing )"},
           {"a{1001}", "{1001}"},
           {R"(\p{Emoji})", "Emoji"},
       }) {
    const std::string ecma = source;
    EXPECT_TRUE(fails_with(Fault::usage, words, [&] { const rules::Pattern pattern(ecma); }))
        << ecma;
  }
  EXPECT_TRUE(refused(R"x({"pattern": "(?=a)"})x", R"x(#/pattern: "(?=a)": lookahead)x"));
}

TEST(Pattern, NeverBacktracks) {
  EXPECT_FALSE(rules::Pattern("^(a+)+$").matches(std::string(100'000, 'a') + '!'));
}

TEST(Pattern, TheTableAgreesWithTheGeneralMatcher) {
  const Texts alphabet{"A", "7", "-", "]", "\n", " ", "é", std::string(1, '\0')};
  std::mt19937 random(2);
  for (const std::string set : {R"([A-Z0-9\-])", R"([^\]A])", R"(\d)", R"(\S)", R"(\p{L})", "."}) {
    for (const char* count : {"*", "+", "{2}", "{2,}", "{0,3}"}) {
      const rules::Pattern table('^' + set + count + '$');
      const rules::Pattern general("^(" + set + ')' + count + '$');
      for (int round = 0; round < 300; ++round) {
        std::string text;
        for (auto length = random() % 5; length > 0; --length)
          text += alphabet[random() % alphabet.size()];
        ASSERT_EQ(table.matches(text), general.matches(text)) << set << count << printable(text);
      }
    }
  }
}

}  // namespace
}  // namespace redtag::testing
