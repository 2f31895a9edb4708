#include <fmt/core.h>

#include <random>
#include <set>

#include "agent/rules/candidates.hpp"
#include "tests/rules/judged.hpp"

namespace redtag::testing {
namespace {

// Gives its one list for any hash.
struct OneList final : SiteLists {
  explicit OneList(std::string_view text)
      : file(std::make_shared<std::string>(build_site_list(text))) {}

  std::optional<Held> find(const ListHash& /*hash*/) const override { return Held{*file, file}; }
  ListHash hash() const { return {sha256({*file})}; }
  std::string rules_for(std::string_view field) const {
    return basic_with(fmt::format(R"("lists": {{"site": {{"field": "{}", "sha256": "{}"}}}})",
                                  field, hash().hex()));
  }

  std::shared_ptr<std::string> file;
};

RuleSet rules_listing(std::string_view field, std::string_view values) {
  const OneList list(values);
  return RuleSet::compile(list.rules_for(field), &list);
}

TEST(ListFile, IsTheSameHoweverTheSourceWasSaved) {
  const std::string clean = "redtag-list 1\nGABCD\tG-ABCD\nN512DL\n";
  for (const char* text : {"N512DL\nG-ABCD\n", "\xEF\xBB\xBFG-ABCD\r\n\r\n N512DL \r\nN512DL",
                           "G-ABCD\rN512DL\r", "\"G-ABCD\";;\n;;\nN512DL;;\n"}) {
    EXPECT_EQ(build_site_list(text), clean) << text;
  }
  for (const char* text : {"Type,Tail Number\n\"737, MAX\",N512DL\nA320,\"G-ABCD\"",
                           "Fleet, 2027;\r\n\r\nTAIL_NUMBER;Type\r\nN512DL;1,5\r\n;\r\nG-ABCD;\r\n",
                           "Tail number\nType\tTail number\n\tN512DL\n\"a\nb\"\tG-ABCD\nTotal\n"}) {
    EXPECT_EQ(build_site_list(text, "tail number"), clean) << text;
  }
}

TEST(ListFile, AnUnclearSourceIsRefusedWithTheCause) {
  const auto refuses = [](std::string_view words, std::string_view text, std::string_view column) {
    return fails_with(Fault::usage, words, [&] { build_site_list(text, column); });
  };
  EXPECT_TRUE(refuses("several columns", "N1,737\n", ""));
  EXPECT_TRUE(refuses("no column is headed", "a,b\n1,2\n", "tail"));
  EXPECT_TRUE(refuses("row 2 has more cells", "part\n12,5\n", "part"));
  EXPECT_TRUE(refuses("two columns", "tail,Tail\n1,2\n", "tail"));
  EXPECT_TRUE(refuses("row 2: a quote is left open", "tail,b\nN1,\"x\nN2,y\n", "tail"));
  EXPECT_TRUE(refuses("save it as UTF-8", "\xFF\xFEN", ""));
  EXPECT_TRUE(refuses("no values", "tail\n\n", "tail"));
  EXPECT_TRUE(refuses("128 bytes", std::string(129, 'N'), ""));
  EXPECT_TRUE(
      fails_with(Fault::malformed, "order", [] { SiteList("redtag-list 1\nB\nA\n").size(); }));
  EXPECT_TRUE(fails_with(Fault::malformed, "not a list", [] { SiteList("A\nB\n").size(); }));
}

TEST(ListFile, FindsExactlyWhatWasPutIn) {
  std::mt19937 random(3);
  const auto word = [&] {
    std::string text;
    for (auto length = 1 + random() % 4; length > 0; --length) text += "aA1-!"[random() % 5];
    return text;
  };
  for (std::size_t size = 1; size < 400; size += 1 + size / 2) {
    std::set<std::string> values;
    std::string text;
    while (values.size() < size) text += *values.insert(word()).first + '\n';
    const std::string file = build_site_list(text);
    const SiteList list(file);
    ASSERT_EQ(list.size(), size);
    for (int round = 0; round < 500; ++round) {
      const std::string value = word();
      ASSERT_EQ(list.contains(value), values.contains(value)) << value;
    }
  }
}

TEST(ListRules, PartNumbersCompareAsInTheLedgerAndOtherFieldsExactly) {
  const RuleSet parts = rules_listing("part_number", "BAC-27-DFR-12\nMS20470-4-12\n");
  EXPECT_EQ(broken(parts, card(R"("N512DL")", "24", R"("bac27 dfr12")")), Texts{});
  EXPECT_EQ(messages(parts, card(R"("N512DL")", "24", R"("MS20470-41-2")")),
            Texts{R"(part_number is "MS20470-41-2"; expected a value in the site list.)"});

  const RuleSet fleet = rules_listing("aircraft_registration", "G-ABCD\n");
  EXPECT_EQ(broken(fleet, card(R"("G-ABCD")")), Texts{});
  EXPECT_EQ(broken(fleet, card(R"("GABCD")")), Texts{"aircraft_registration:not_listed"});
  EXPECT_EQ(broken(rules_listing("ata_chapter", "24\n"), card()), Texts{});
}

TEST(ListRules, AMissingOrAlteredListRefusesTheLoad) {
  const OneList list("N512DL\n");
  const std::string rules = list.rules_for("aircraft_registration");
  EXPECT_EQ(RuleSet::lists_named(rules),
            (std::vector<NamedList>{{"site", "aircraft_registration", list.hash()}}));
  EXPECT_TRUE(refused(rules, "x-redtag.lists.site: the list " + list.hash().hex()));
  const OneList other("N512DM\n");
  EXPECT_TRUE(fails_with(Fault::damaged, "hash", [&] { RuleSet::compile(rules, &other); }));
}

TEST(ListRules, OfferListedNeighboursAsCandidates) {
  const RuleSet fleet = rules_listing("aircraft_registration", "N513DL\nN512DM\nN999ZZ\n");
  EXPECT_EQ(candidates(fleet, card()),
            (std::vector<Candidate>{{"aircraft_registration", R"("N513DL")"},
                                    {"aircraft_registration", R"("N512DM")"}}));
}

}  // namespace
}  // namespace redtag::testing
