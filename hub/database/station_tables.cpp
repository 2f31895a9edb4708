#include "hub/database/station_tables.hpp"

namespace redtag::hub {

std::optional<EnrolledStation> StationTables::find(std::string_view id) {
  return sql_.first<EnrolledStation>("SELECT * FROM stations WHERE id = ?", id);
}

EnrolledStation StationTables::at(std::string_view id) {
  auto station = find(id);
  if (!station) fail(Fault::not_found, "no station \"{}\" is enrolled", shortened(id, 80));
  return std::move(*station);
}

std::vector<EnrolledStation> StationTables::all() {
  return sql_.all<EnrolledStation>("SELECT * FROM stations ORDER BY id");
}

void StationTables::save(const EnrolledStation& station) {
  sql_.run("REPLACE INTO stations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", station);
}

std::vector<std::string> StationTables::keys(std::string_view station) {
  return sql_.all<std::string>("SELECT public_key FROM station_keys WHERE station = ?", station);
}

void StationTables::add_key(std::string_view station, std::string_view pem) {
  sql_.run("INSERT OR IGNORE INTO station_keys VALUES (?, ?)", station, pem);
}

Session StationTables::session(std::string_view station, std::string_view id) {
  return sql_.first<Session>("SELECT * FROM sessions WHERE station = ? AND id = ?", station, id)
      .value_or(Session{std::string(station), std::string(id)});
}

void StationTables::save(const Session& session) {
  sql_.run("REPLACE INTO sessions VALUES (?, ?, ?, ?)", session);
}

void StationTables::add(Rejection rejection) {
  rejection.id = sql_.number("SELECT max(id) FROM rejections") + 1;
  sql_.run("INSERT INTO rejections VALUES (?, ?, ?, ?, ?, ?)", rejection);
  sql_.run("DELETE FROM rejections WHERE id <= ? - ?", rejection.id, kRejectionsKept);
}

std::vector<Rejection> StationTables::rejections() {
  return sql_.all<Rejection>("SELECT * FROM rejections ORDER BY id");
}

}  // namespace redtag::hub
