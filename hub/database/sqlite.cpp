#include "hub/database/sqlite.hpp"

#include <fcntl.h>
#include <sqlite3.h>

#include <thread>

namespace redtag::hub {
namespace {

// SQLite's own handler backs off to 100 ms, and would miss the short moments in which a busy `run`
// does not hold the lock.
int wait_for_lock(void* /*state*/, int tries) {
  constexpr int kTriesInAMinute = 120'000;
  std::this_thread::sleep_for(std::chrono::microseconds(500));
  return tries < kTriesInAMinute ? 1 : 0;
}

}  // namespace

void Sqlite::Close::operator()(sqlite3* connection) const { sqlite3_close(connection); }
void Sqlite::Close::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Sqlite::Sqlite(const Path& path) {
  // Its count of memory in use takes a lock for each allocation, and nothing here reads it.
  // Each message is taken under a savepoint, whose undo log would otherwise go to a file.
  [[maybe_unused]] static const int kConfigured =
      sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0) |
      sqlite3_config(SQLITE_CONFIG_STMTJRNL_SPILL, 16 << 20);
  sqlite3* connection = nullptr;
  const int result =
      sqlite3_open_v2(path.c_str(), &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, {});
  connection_.reset(connection);
  if (result != SQLITE_OK) fail_sqlite(connection);
  sqlite3_busy_handler(connection, wait_for_lock, nullptr);
}

void Sqlite::run_script(std::string_view sql) {
  const int result = sqlite3_exec(connection_.get(), std::string(sql).c_str(), {}, {}, {});
  if (result != SQLITE_OK) fail_sqlite(connection_.get());
}

Digest Sqlite::digest(const char* sql) {
  Sha256 hash;
  for (Statement statement(prepared(sql)); statement.step();) hash.add(statement.whole_row());
  return hash.finish();
}

void Sqlite::each_once(const std::string& sql, const Visit<std::string_view>& visit) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(handle(), sql.c_str(), -1, &statement, {}) != SQLITE_OK) {
    fail_sqlite(handle());
  }
  const std::unique_ptr<sqlite3_stmt, Close> owned(statement);
  std::string_view column;
  for (Statement rows(statement); rows.step(); visit(column)) rows.read(column);
}

void Sqlite::copy_to(const Path& path) {
  const File file = File::open(path, O_WRONLY | O_CREAT | O_EXCL);
  Sqlite copy(path);
  sqlite3_backup* backup = sqlite3_backup_init(copy.handle(), "main", handle(), "main");
  if (backup == nullptr) fail_sqlite(copy.handle());
  // In one step, so that it sees one moment.
  const int stepped = sqlite3_backup_step(backup, -1);
  if (sqlite3_backup_finish(backup) != SQLITE_OK || stepped != SQLITE_DONE) {
    fail_sqlite(copy.handle());
  }
  file.sync();
}

bool Sqlite::in_transaction() const { return sqlite3_get_autocommit(connection_.get()) == 0; }

sqlite3_stmt* Sqlite::prepared(const char* sql) {
  auto& kept = prepared_[sql];
  if (!kept) {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v3(connection_.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &statement,
                           nullptr) != SQLITE_OK) {
      fail_sqlite(connection_.get());
    }
    kept.reset(statement);
  }
  if (sqlite3_stmt_busy(kept.get()) != 0)
    fail(Fault::system, "a query is already running: {}", sql);
  return kept.get();
}

std::uint64_t Sqlite::changes() const {
  return static_cast<std::uint64_t>(sqlite3_changes64(connection_.get()));
}

}  // namespace redtag::hub
