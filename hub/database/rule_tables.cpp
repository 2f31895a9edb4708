#include "hub/database/rule_tables.hpp"

namespace redtag::hub {

void RuleTables::add(std::string_view text) {
  sql_.run("INSERT OR IGNORE INTO rule_sets VALUES (?, CAST(? AS BLOB))", RulesHash{sha256({text})},
           text);
}

std::optional<std::string> RuleTables::text(const RulesHash& hash) {
  return sql_.first<std::string>("SELECT text FROM rule_sets WHERE hash = ?", hash);
}

void RuleTables::add_change(std::string_view station, const EventPlace& place,
                            const RulesHash& rules) {
  sql_.run("INSERT INTO rule_changes VALUES (?, ?, ?, ?)", station, place, rules);
}

std::vector<RulesHash> RuleTables::used_by(std::string_view station) {
  // Chain by chain, and within one by sequence: a gap may have been filled late.
  return sql_.all<RulesHash>(
      "SELECT rules FROM rule_changes AS change JOIN blocks ON blocks.id = block"
      " WHERE change.station = ? ORDER BY min(block) OVER (PARTITION BY origin), change.sequence",
      station);
}

}  // namespace redtag::hub
