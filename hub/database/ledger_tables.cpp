#include "hub/database/ledger_tables.hpp"

namespace redtag::hub {

bool LedgerTables::add(const BorrowedLine& line) {
  return sql_.run("INSERT OR IGNORE INTO lines VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", line) > 0;
}

void LedgerTables::save(const StoredLine& line) {
  sql_.run("UPDATE lines SET scanned = ?, standing = ? WHERE cursor = ?", line.scanned,
           line.standing, line.cursor);
}

void LedgerTables::mark_overridden(std::uint64_t cursor) {
  sql_.run("UPDATE lines SET overridden = 1 WHERE cursor = ?", cursor);
}

void LedgerTables::add(const Amendment& amendment) {
  sql_.run("INSERT INTO amendments VALUES (?, ?, ?, ?, ?, ?, ?)", amendment);
}

std::uint64_t LedgerTables::last_cursor() {
  return std::max(sql_.number("SELECT max(cursor) FROM lines"),
                  sql_.number("SELECT max(cursor) FROM amendments"));
}

std::optional<StoredLine> LedgerTables::find(std::string_view ledger_key, const LineId& id) {
  return sql_.first<StoredLine>("SELECT * FROM lines WHERE ledger_key = ? AND id = ?", ledger_key,
                                id);
}

StoredLine LedgerTables::at(std::uint64_t cursor) {
  auto line = sql_.first<StoredLine>("SELECT * FROM lines WHERE cursor = ?", cursor);
  if (!line) fail(Fault::not_found, "the ledger has no line {}", cursor);
  return std::move(*line);
}

void LedgerTables::each_live(const Visit<ListedLine>& visit) {
  sql_.each(
      "SELECT lines.*, station FROM lines LEFT JOIN blocks ON blocks.id = block"
      " WHERE standing = 'live' ORDER BY cursor",
      visit);
}

void LedgerTables::each_live_under(std::string_view ledger_key, const Visit<ListedLine>& visit) {
  sql_.each(
      "SELECT lines.*, station FROM lines LEFT JOIN blocks ON blocks.id = block"
      " WHERE ledger_key = ? AND standing = 'live' ORDER BY cursor",
      visit, ledger_key);
}

void LedgerTables::each_between(std::uint64_t after, std::uint64_t last,
                                const Visit<ListedLine>& visit) {
  sql_.each(
      "SELECT lines.*, station FROM lines LEFT JOIN blocks ON blocks.id = block"
      " WHERE cursor > ? AND cursor <= ? ORDER BY cursor",
      visit, after, last);
}

std::optional<Amendment> LedgerTables::amendment_after(std::uint64_t cursor) {
  return sql_.first<Amendment>("SELECT * FROM amendments WHERE cursor > ? ORDER BY cursor", cursor);
}

std::vector<Packed<LedgerFields>> LedgerTables::fields_in_use() {
  return sql_.all<Packed<LedgerFields>>("SELECT fields FROM ledger_fields ORDER BY id");
}

void LedgerTables::add_fields(const LedgerFields& fields) {
  sql_.run("INSERT INTO ledger_fields (fields) VALUES (?)", Packed<LedgerFields>{fields});
}

void LedgerTables::add_corrected(std::uint64_t line, std::uint64_t entry) {
  sql_.run("INSERT OR IGNORE INTO corrected_lines VALUES (?, ?)", line, entry);
}

void LedgerTables::remove_corrected(std::uint64_t line, std::uint64_t entry) {
  sql_.run("DELETE FROM corrected_lines WHERE line = ? AND entry = ?", line, entry);
}

bool LedgerTables::is_corrected(std::uint64_t line) {
  return sql_.number("SELECT 1 FROM corrected_lines WHERE line = ?", line) != 0;
}

}  // namespace redtag::hub
