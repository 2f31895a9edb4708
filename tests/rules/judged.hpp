#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "agent/rules/rule_set.hpp"
#include "tests/support/fails_with.hpp"

namespace redtag::testing {

using Texts = std::vector<std::string>;

inline Judgement judged(const RuleSet& rules, std::string_view record) {
  Document document;
  return rules.judge(record, document);
}

// Each violation as "location:code".
inline Texts broken(const RuleSet& rules, std::string_view record) {
  Texts all;
  for (const Violation& each : judged(rules, record).violations) {
    all.push_back(each.location + ':' + each.code);
  }
  return all;
}

inline Texts broken(const std::string& schema, std::string_view record) {
  return broken(RuleSet::compile(schema), record);
}

inline Texts messages(const RuleSet& rules, std::string_view record) {
  Texts all;
  for (const Violation& each : judged(rules, record).violations) all.push_back(each.message);
  return all;
}

inline ::testing::AssertionResult refused(const std::string& schema, std::string_view words) {
  return fails_with(Fault::usage, words, [&] { RuleSet::compile(schema); });
}

// The four usual fields, each given as JSON, and any `more` members.
inline std::string card(const std::string& registration = R"("N512DL")",
                        const std::string& chapter = "24",
                        const std::string& part = R"("BAC27DFR12")", const std::string& more = "") {
  return R"({"aircraft_registration": )" + registration + R"(, "ata_chapter": )" + chapter +
         R"(, "part_number": )" + part + R"(, "work_order_id": "WO-8841")" +
         (more.empty() ? "}" : ", " + more + "}");
}

inline std::string card_with(const std::string& more) {
  return card(R"("N512DL")", "24", R"("BAC27DFR12")", more);
}

// mro-basic, with these members under x-redtag.
inline std::string basic_with(const std::string& settings) {
  return R"({"x-redtag": {)" + settings + "}," + RuleSet::basic().text().substr(1);
}

// item(0), item(1) and so on, with commas between.
template <typename Item>
std::string joined(std::size_t count, Item item) {
  std::string all;
  for (std::size_t index = 0; index < count; ++index)
    all.append(index == 0 ? "" : ",") += item(index);
  return all;
}

}  // namespace redtag::testing
