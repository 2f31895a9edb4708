#include "hub/database/quarantine_tables.hpp"

namespace redtag::hub {

FleetEntry QuarantineTables::find_or_add(const QuarantineKey& key) {
  const auto known = sql_.first<FleetEntry>("SELECT * FROM entries WHERE key = ?", key);
  if (known) return *known;
  const FleetEntry entry{.id = sql_.number("SELECT max(id) FROM entries") + 1, .key = key};
  sql_.run("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)", entry);
  return entry;
}

void QuarantineTables::save(const FleetEntry& entry) {
  sql_.run(
      "UPDATE entries SET state = ?3, conflict = ?4, seen_count = ?5, failed_corrections = ?6"
      " WHERE id = ?1",
      entry);
}

FleetEntry QuarantineTables::at(std::uint64_t id) {
  const auto entry = sql_.first<FleetEntry>("SELECT * FROM entries WHERE id = ?", id);
  if (!entry) fail(Fault::damaged, "entry {} is missing from the hub's database", id);
  return *entry;
}

std::vector<FleetEntry> QuarantineTables::with_keys_between(const QuarantineKey& first,
                                                            const QuarantineKey& last) {
  return sql_.all<FleetEntry>("SELECT * FROM entries WHERE key BETWEEN ? AND ? LIMIT 2", first,
                              last);
}

void QuarantineTables::each(const Visit<FleetEntry>& visit) {
  sql_.each("SELECT * FROM entries ORDER BY id", visit);
}

std::vector<FleetEntry> QuarantineTables::open_after(std::uint64_t id, std::uint64_t limit) {
  return sql_.all<FleetEntry>(
      "SELECT * FROM entries WHERE id > ? AND state = 'open' ORDER BY id LIMIT ?", id, limit);
}

std::uint64_t QuarantineTables::conflicts() {
  return sql_.number("SELECT count(*) FROM entries WHERE conflict");
}

std::optional<Evidence> QuarantineTables::evidence(std::uint64_t entry) {
  return sql_.first<Evidence>("SELECT * FROM evidence WHERE entry = ?", entry);
}

void QuarantineTables::save(const Evidence& evidence) {
  sql_.run("REPLACE INTO evidence VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", evidence);
}

std::vector<Holding> QuarantineTables::holdings(std::uint64_t entry) {
  return sql_.all<Holding>("SELECT * FROM holdings WHERE entry = ? ORDER BY origin, station",
                           entry);
}

void QuarantineTables::save(const Holding& holding) {
  sql_.run("REPLACE INTO holdings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", holding);
}

std::vector<Holding> QuarantineTables::holdings_to_tell() {
  return sql_.all<Holding>(
      "SELECT * FROM holdings INDEXED BY holdings_to_tell"
      " WHERE needs_close != (close_command != 0)");
}

void QuarantineTables::add_event(std::uint64_t entry, const EventPlace& place, bool sighting,
                                 std::string mark) {
  sql_.run("INSERT INTO entry_events VALUES (?, ?, ?, ?, ?)", entry, place, sighting,
           Blob{std::move(mark)});
}

std::vector<std::uint64_t> QuarantineTables::blocks_with_mark(std::uint64_t entry,
                                                              std::string mark) {
  return sql_.all<std::uint64_t>(
      "SELECT block FROM entry_events INDEXED BY entry_events_by_mark"
      " WHERE entry = ? AND mark = ? AND mark != x''",
      entry, Blob{std::move(mark)});
}

std::uint64_t QuarantineTables::count_events(std::uint64_t entry) {
  return sql_.number("SELECT count(*) FROM entry_events WHERE entry = ?", entry);
}

Time QuarantineTables::first_received_at(std::uint64_t entry) {
  return sql_
      .first<Time>(
          "SELECT received_at FROM blocks"
          " WHERE id = (SELECT min(block) FROM entry_events WHERE entry = ?)",
          entry)
      .value_or(Time{});
}

std::uint64_t QuarantineTables::sightings_before(std::uint64_t entry, std::string_view origin,
                                                 Sequence sequence) {
  return sql_.number(
      "SELECT count(*) FROM entry_events CROSS JOIN blocks ON blocks.id = block"
      " WHERE entry = ? AND sighting AND origin = ? AND entry_events.sequence < ?",
      entry, origin, sequence);
}

std::vector<EventPlace> QuarantineTables::events(std::uint64_t entry, std::uint64_t sightings) {
  return sql_.all<EventPlace>(
      "SELECT block, sequence FROM entry_events WHERE entry = ?1 AND NOT sighting"
      " UNION SELECT * FROM (SELECT block, sequence FROM entry_events WHERE entry = ?1"
      "   ORDER BY block, sequence LIMIT 1)"
      " UNION SELECT * FROM (SELECT block, sequence FROM entry_events WHERE entry = ?1 AND sighting"
      "   ORDER BY block DESC, sequence DESC LIMIT ?2)"
      " ORDER BY 1, 2",
      entry, sightings);
}

std::vector<Correction> QuarantineTables::corrections(std::uint64_t entry) {
  return sql_.all<Correction>("SELECT * FROM corrections WHERE entry = ? ORDER BY number", entry);
}

void QuarantineTables::save(const Correction& correction) {
  sql_.run("REPLACE INTO corrections VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", correction);
}

}  // namespace redtag::hub
