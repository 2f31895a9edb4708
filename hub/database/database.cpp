#include "hub/database/database.hpp"

#include <fcntl.h>

#include <array>

namespace redtag::embedded {
std::string_view hub_schema();
}

namespace redtag::hub {
namespace {

// "RTAG"
constexpr std::uint64_t kApplicationId = 0x52544147;

// The cache is 64 MB. A checkpoint waits for 64 MB of log, so that a backlog is not written twice
// for every commit.
constexpr std::string_view kConnectionSettings =
    "PRAGMA synchronous = FULL; PRAGMA cache_size = -65536; PRAGMA wal_autocheckpoint = 16384;"
    "PRAGMA journal_size_limit = 134217728; PRAGMA trusted_schema = OFF;";

struct DerivedTable {
  const char* name;
  const char* rows;
};

constexpr std::array<DerivedTable, 12> kDerivedTables{{
    {"lines", "SELECT * FROM lines ORDER BY cursor"},
    {"amendments", "SELECT * FROM amendments ORDER BY cursor"},
    {"ledger_fields", "SELECT * FROM ledger_fields ORDER BY id"},
    {"entries", "SELECT * FROM entries ORDER BY id"},
    {"evidence", "SELECT * FROM evidence ORDER BY entry"},
    {"holdings",
     "SELECT entry, origin, station, state, state_since, sightings, missed, failed_corrections,"
     " carried_at, needs_close FROM holdings ORDER BY entry, origin, station"},
    {"entry_events", "SELECT * FROM entry_events ORDER BY entry, block, sequence"},
    {"corrections", "SELECT * FROM corrections ORDER BY entry, number"},
    {"corrected_lines", "SELECT * FROM corrected_lines ORDER BY line, entry"},
    {"queue", "SELECT * FROM queue ORDER BY since, entry"},
    {"rule_sets", "SELECT * FROM rule_sets ORDER BY hash"},
    {"rule_changes", "SELECT * FROM rule_changes ORDER BY station, block, sequence"},
}};

Path seal_key_beside(const Path& database) { return database.parent_path() / "seal.key"; }

// The other tables are checked against the blocks, and those against their hashes.
void watch_seals(Seals& seals, const Path& database) {
  std::vector<std::string_view> unsealed{"block_bytes"};
  for (const DerivedTable& table : kDerivedTables) unsealed.emplace_back(table.name);
  seals.watch(read_file(seal_key_beside(database), 1024), unsealed);
}

}  // namespace

Database::Database(const Path& path) : sql_(path) {
  // SQLite takes an emptied file for a new database; we must not.
  if (sql_.number("PRAGMA application_id") != kApplicationId) {
    fail(Fault::damaged, "{} is empty or is not a hub's database; restore it from a backup",
         path.string());
  }
  require_known_format(sql_.number("PRAGMA user_version"), path.string());
  sql_.run_script(kConnectionSettings);
  watch_seals(seals, path);
}

Database::Database() : sql_({}) {
  sql_.run_script(kConnectionSettings);
  sql_.run_script(embedded::hub_schema());
}

void Database::create(const Path& path) {
  File::open(path, O_WRONLY | O_CREAT | O_EXCL);
  replace_file(seal_key_beside(path), to_hex(random_bytes(32)), 0600);
  Sqlite sql(path);
  sql.run_script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; BEGIN");
  sql.run_script(embedded::hub_schema());
  Seals first_seals(sql);
  watch_seals(first_seals, path);
  first_seals.start();
  sql.run_script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT",
                             kApplicationId, kFormatVersion));
  sync_folder(path.parent_path());
}

void Database::write(const std::function<void()>& work) {
  if (!sql_.in_transaction()) return transact("BEGIN IMMEDIATE", "COMMIT", "ROLLBACK", work);
  transact("SAVEPOINT part", "RELEASE part", "ROLLBACK TO part; RELEASE part", work);
}

void Database::read(const std::function<void()>& work) {
  sql_.in_transaction() ? work() : transact("BEGIN", "COMMIT", "ROLLBACK", work);
}

void Database::transact(const char* begin, const char* end, const char* undo,
                        const std::function<void()>& work) {
  sql_.run(begin);
  try {
    work();
    sql_.run(end);
  } catch (...) {
    // After some failures, such as a full disk, SQLite has rolled back by itself.
    if (sql_.in_transaction()) sql_.run_script(undo);
    throw;
  }
}

std::vector<std::string> Database::damage() {
  auto findings = sql_.all<std::string>("PRAGMA integrity_check(10)");
  std::erase(findings, "ok");
  return findings;
}

std::vector<std::string> Database::tables_unlike(Database& other) {
  std::vector<std::string> unlike;
  for (const DerivedTable& table : kDerivedTables) {
    if (sql_.digest(table.rows) != other.sql_.digest(table.rows)) unlike.emplace_back(table.name);
  }
  return unlike;
}

}  // namespace redtag::hub
