#pragma once

#include "agent/rules/rule_set.hpp"
#include "hub/database/block_tables.hpp"

namespace redtag::hub {

// Every rule set that a station has used or the hub has pushed.
class RuleTables : public Tables {
 public:
  using Tables::Tables;

  void add(std::string_view text);
  std::optional<std::string> text(const RulesHash& hash);

  void add_change(std::string_view station, const EventPlace& place, const RulesHash& rules);
  // Oldest first.
  std::vector<RulesHash> used_by(std::string_view station);
};

}  // namespace redtag::hub
