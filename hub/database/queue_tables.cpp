#include "hub/database/queue_tables.hpp"

namespace redtag::hub {
namespace {

std::string matching(std::string_view columns, std::string_view rest) {
  return fmt::format(
      "SELECT {} FROM queue WHERE (?1 = '' OR state = ?1) AND (NOT ?2 OR NOT legible)"
      " AND (?3 = '' OR instr(tail, ?3)) AND (?4 = '' OR instr(work_order, ?4))"
      " AND (?5 = '' OR instr(stations, ?5)) AND (?6 = '' OR instr(causes, ?6))"
      " AND (?7 = '' OR instr(causes, ?7)) {}",
      columns, rest);
}

}  // namespace

void QueueTables::save(const QueueRow& row) {
  sql_.run("REPLACE INTO queue VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row);
}

void QueueTables::remove(std::uint64_t entry) {
  sql_.run("DELETE FROM queue WHERE entry = ?", entry);
}

void QueueTables::each_causes(const QueueMatch& match,
                              const Visit<std::pair<Time, std::string_view>>& visit) {
  static const std::string kQuery = matching("since, causes", "ORDER BY since, entry");
  sql_.each(kQuery.c_str(), visit, match);
}

std::vector<QueuePlace> QueueTables::after(const QueueMatch& match,
                                           const std::optional<QueuePlace>& place,
                                           std::uint64_t limit) {
  static const std::string kQuery =
      matching("since, entry", "AND (since, entry) > (?8, ?9) ORDER BY since, entry LIMIT ?10");
  return sql_.all<QueuePlace>(kQuery.c_str(), match, place.value_or(QueuePlace{Time::min()}),
                              limit);
}

std::uint64_t QueueTables::count_illegible() {
  return sql_.number("SELECT count(*) FROM queue WHERE NOT legible");
}

}  // namespace redtag::hub
