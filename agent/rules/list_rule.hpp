#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "agent/rules/findings.hpp"
#include "agent/rules/site_list.hpp"

namespace redtag::rules {

// That the values at a location are in a site list.
class ListRule {
 public:
  // Throws Fault::usage when `lists` lacks it, and Fault::damaged when it has other bytes.
  ListRule(const NamedList& named, bool holds_part_numbers, const SiteLists* lists);

  void check(const Location& at, Value value, std::string_view token, Findings& findings) const;

 private:
  const SiteList& list() const;

  NamedList named_;
  bool holds_part_numbers_;
  Wording wording_;
  SiteLists::Held held_;
  mutable std::optional<SiteList> list_;
};

}  // namespace redtag::rules
