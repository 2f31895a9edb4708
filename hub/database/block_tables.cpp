#include "hub/database/block_tables.hpp"

namespace redtag::hub {

void BlockTables::add(StoredBlock& block, std::string_view bytes) {
  block.id = sql_.number("SELECT max(id) FROM blocks") + 1;
  copy(block);
  sql_.run("INSERT INTO block_bytes VALUES (?, CAST(? AS BLOB))", block.id, bytes);
}

void BlockTables::copy(const StoredBlock& block) {
  sql_.run("INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", block);
}

void BlockTables::save(const StoredBlock& block) {
  sql_.run("UPDATE blocks SET journal = ?, folded = ?, after_gap = ?, clash = ? WHERE id = ?",
           block.journal, block.folded, block.after_gap, block.clash, block.id);
}

std::optional<StoredBlock> BlockTables::find(const Position& end) {
  return sql_.first<StoredBlock>("SELECT * FROM blocks WHERE sequence = ? AND hash = ?", end);
}

StoredBlock BlockTables::at(std::uint64_t id) {
  auto block = sql_.first<StoredBlock>("SELECT * FROM blocks WHERE id = ?", id);
  if (!block) fail(Fault::damaged, "block {} is missing from the hub's database", id);
  return std::move(*block);
}

std::string BlockTables::bytes(std::uint64_t id) {
  auto bytes = sql_.first<std::string>("SELECT bytes FROM block_bytes WHERE block = ?", id);
  if (!bytes) fail(Fault::damaged, "the bytes of block {} are missing from the hub's database", id);
  return std::move(*bytes);
}

std::vector<StoredBlock> BlockTables::following(const Position& end) {
  return sql_.all<StoredBlock>(
      "SELECT * FROM blocks WHERE previous_sequence = ? AND previous_hash = ? ORDER BY id", end);
}

std::optional<StoredBlock> BlockTables::furthest(std::string_view origin, Sequence limit) {
  return sql_.first<StoredBlock>(
      "SELECT * FROM blocks WHERE origin = ? AND sequence <= ? AND folded != 0"
      " ORDER BY sequence DESC",
      origin, limit);
}

std::optional<StoredBlock> BlockTables::furthest_in_journal(std::string_view origin,
                                                            std::string_view journal) {
  return sql_.first<StoredBlock>(
      "SELECT * FROM blocks WHERE origin = ? AND journal = ? AND folded != 0"
      " ORDER BY sequence DESC",
      origin, journal);
}

std::vector<StoredBlock> BlockTables::waiting(std::string_view origin, Sequence limit) {
  return sql_.all<StoredBlock>(
      "SELECT * FROM blocks INDEXED BY blocks_by_folded"
      " WHERE folded = 0 AND origin = ? AND sequence <= ? ORDER BY sequence",
      origin, limit);
}

std::uint64_t BlockTables::last_folded() { return sql_.number("SELECT max(folded) FROM blocks"); }

std::vector<StoredBlock> BlockTables::after_gaps(std::string_view station) {
  return sql_.all<StoredBlock>("SELECT * FROM blocks WHERE station = ? AND after_gap", station);
}

std::vector<Position> BlockTables::gap_ends(std::string_view origin, Sequence limit) {
  return sql_.all<Position>(
      "SELECT previous_sequence, previous_hash FROM blocks INDEXED BY blocks_after_gaps"
      " WHERE after_gap AND origin = ? AND previous_sequence <= ?",
      origin, limit);
}

std::vector<StoredBlock> BlockTables::in_clashes(std::string_view station) {
  return sql_.all<StoredBlock>("SELECT * FROM blocks WHERE station = ? AND clash != ''", station);
}

bool BlockTables::has_clash(std::string_view journal) {
  return sql_.number(
             "SELECT 1 FROM blocks INDEXED BY blocks_in_clashes WHERE clash != '' AND clash = ?",
             journal) != 0;
}

std::vector<StoredBlock> BlockTables::tips() {
  return sql_.all<StoredBlock>(
      "SELECT * FROM blocks AS tip"
      " WHERE NOT EXISTS (SELECT 1 FROM blocks "
      "   WHERE previous_hash = tip.hash AND station = tip.station) ORDER BY id");
}

void BlockTables::each(const Visit<StoredBlock>& visit) {
  sql_.each("SELECT * FROM blocks ORDER BY folded", visit);
}

void BlockTables::each_of(std::string_view origin, const Visit<StoredBlock>& visit) {
  sql_.each("SELECT * FROM blocks WHERE origin = ? ORDER BY sequence", visit, origin);
}

}  // namespace redtag::hub
