#include "hub/database/alert_tables.hpp"

namespace redtag::hub {

std::vector<RaisedAlert> AlertTables::raised() {
  return sql_.all<RaisedAlert>("SELECT * FROM alerts ORDER BY raised_at, id");
}

void AlertTables::save(const RaisedAlert& raised) {
  sql_.run("REPLACE INTO alerts VALUES (?, ?, ?, ?, ?, ?, ?)", raised);
}

void AlertTables::clear(std::string_view id) { sql_.run("DELETE FROM alerts WHERE id = ?", id); }

void AlertTables::add_notice(Time at, std::string_view body) {
  sql_.run("INSERT INTO notices (queued_at, body) VALUES (?, ?)", at, body);
}

std::optional<Notice> AlertTables::first_notice() {
  return sql_.first<Notice>("SELECT * FROM notices ORDER BY number");
}

void AlertTables::remove_notice(std::uint64_t number) {
  sql_.run("DELETE FROM notices WHERE number = ?", number);
}

std::uint64_t AlertTables::count_notices() { return sql_.number("SELECT count(*) FROM notices"); }

void AlertTables::acknowledge(std::string_view id) {
  sql_.run("INSERT INTO acknowledged_alerts VALUES (?)", id);
}

bool AlertTables::is_acknowledged(std::string_view id) {
  return sql_.number("SELECT 1 FROM acknowledged_alerts WHERE id = ?", id) != 0;
}

std::uint64_t AlertTables::count_open() {
  return sql_.number("SELECT count(*) FROM queue WHERE state = 'open'");
}

std::uint64_t AlertTables::count_escalated() {
  return sql_.number("SELECT count(*) FROM entries WHERE state = 'escalated'");
}

std::vector<QuarantineKey> AlertTables::first_escalated(std::uint64_t limit) {
  return sql_.all<QuarantineKey>(
      "SELECT key FROM entries WHERE state = 'escalated' ORDER BY id LIMIT ?", limit);
}

OldEntries AlertTables::waiting_since_before(Time time) {
  return *sql_.first<OldEntries>(
      "SELECT count(*), min(since), entry FROM queue WHERE since < ? AND state != 'conflict'",
      time);
}

std::vector<std::pair<std::string, std::string>> AlertTables::batches_refused_since(Time time) {
  return sql_.all<std::pair<std::string, std::string>>(
      "SELECT topic, reason, max(id) FROM rejections WHERE at > ? AND topic LIKE '%/journal'"
      " GROUP BY topic",
      time);
}

}  // namespace redtag::hub
