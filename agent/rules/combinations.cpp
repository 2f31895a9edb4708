// allOf, anyOf, oneOf, not and if.

#include <fmt/core.h>

#include "agent/rules/validator.hpp"
#include "platform/text.hpp"

namespace redtag::rules {
namespace {

constexpr std::size_t kAlternativesExplained = 3;

std::string expected_or(const Schema& schema, std::string_view fallback) {
  return schema.expected.empty() ? std::string(fallback) : schema.expected;
}

}  // namespace

bool Validator::check_combinations(const Schema& schema, const Subject& subject) {
  const Combinations& rules = *schema.combinations;
  bool valid = true;
  for (const Schema* part : rules.all_of) {
    valid &= check(*part, subject);
    if (!valid && subject.findings == nullptr) return false;
  }
  if (!rules.any_of.empty()) valid &= check_alternatives(schema, rules.any_of, false, subject);
  if (!rules.one_of.empty()) valid &= check_alternatives(schema, rules.one_of, true, subject);
  if (rules.negated != nullptr && passes(*rules.negated, subject.value)) {
    valid = false;
    if (subject.findings != nullptr) {
      subject.findings->add(subject.at, subject.value,
                            {"not", "a forbidden value", expected_or(schema, "something else")});
    }
  }
  if (rules.condition != nullptr) {
    const Schema* branch = passes(*rules.condition, subject.value) ? rules.then : rules.otherwise;
    if (branch != nullptr) valid &= check(*branch, subject);
  }
  return valid;
}

bool Validator::check_alternatives(const Schema& schema, const Schemas& alternatives, bool only_one,
                                   const Subject& subject) {
  std::size_t met = 0;
  for (const Schema* alternative : alternatives) {
    if (passes(*alternative, subject.value) && ++met == (only_one ? 2U : 1U)) break;
  }
  if (met == 1) return true;
  if (subject.findings == nullptr || gave_up()) return false;
  if (met == 0) {
    explain_alternatives(schema, alternatives, only_one ? "one_of" : "any_of", subject);
  } else {
    subject.findings->add(subject.at, subject.value,
                          {"one_of", "fits more than one alternative",
                           expected_or(schema, "it to fit only one of the alternatives")});
  }
  return false;
}

// Only an alternative that takes a value of this type can be the one that was meant. For an
// optional field that leaves one, and its violations are the useful ones.
void Validator::explain_alternatives(const Schema& schema, const Schemas& alternatives,
                                     std::string_view code, const Subject& subject) {
  Types types = 0;
  Schemas likely;
  for (const Schema* alternative : alternatives) {
    types |= alternative->possible_types;
    if ((alternative->possible_types & json_type(subject.value)) != 0)
      likely.push_back(alternative);
  }
  constexpr std::string_view kCause = "fits none of the alternatives";
  if (likely.empty()) {
    add_wrong_type(types, subject.value, subject.at, *subject.findings);
  } else if (!schema.expected.empty()) {
    subject.findings->add(subject.at, subject.value, {code, std::string(kCause), schema.expected});
  } else if (likely.size() == 1) {
    check(*likely.front(), subject);
  } else {
    std::string reasons;
    likely.resize(std::min(likely.size(), kAlternativesExplained));
    for (const Schema* alternative : likely) {
      Findings findings;
      if (subject.findings->count() < kMaxViolations) {
        check(*alternative, subject.value, subject.at, &findings);
      }
      if (findings.count() == 0) continue;
      std::string reason = std::move(findings.take().front().message);
      reason.pop_back();
      reasons += (reasons.empty() ? "" : " / ") + shortened(reason, 200);
    }
    subject.findings->add(subject.at, code, kCause, fmt::format("{}: {}", kCause, reasons));
  }
}

}  // namespace redtag::rules
