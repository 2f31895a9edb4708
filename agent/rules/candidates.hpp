#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "agent/rules/rule_set.hpp"

namespace redtag {

// What a misread value may have been. For a person to pick, with the page in front of them.
struct Candidate {
  // As in the violation.
  std::string location;
  // As JSON: 24, or "N908AN" with its quotes.
  std::string value;

  bool operator==(const Candidate&) const = default;
};

// Up to five for each value that breaks the rules, the likeliest first. With any one of them in
// its place, nothing is wrong at that location. A record over 64 KiB gets none.
std::vector<Candidate> candidates(const RuleSet& rules, std::string_view record);

}  // namespace redtag
