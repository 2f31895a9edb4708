#include "agent/store/lmdb.hpp"

#include <lmdb.h>
#include <xxhash.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "agent/store/commit_records.hpp"
#include "agent/store/crash_guard.hpp"
#include "platform/names.hpp"

namespace redtag {
namespace {

constexpr auto kTableNames =
    names_for<TableId>("meta", "journal", "entries", "history", "keys", "recent_keys", "lines",
                       "recent_lines", "rules", "notes");
static_assert(kTableNames.names.size() == kTableCount);

constexpr std::size_t kChecksumBytes = 4;
// More than any one transaction writes. At MDB_MAP_FULL even deletes fail.
constexpr std::uint64_t kMapHeadroom = std::uint64_t{64} << 20U;
constexpr std::uint64_t kMaxMap = sizeof(void*) == 4 ? std::uint64_t{1} << 30U : UINT64_MAX;

MDB_val value_of(std::string_view bytes) {
  return {bytes.size(), const_cast<char*>(bytes.data())};  // NOLINT: LMDB only reads it
}

std::string_view bytes_of(const MDB_val& value) {
  return {static_cast<const char*>(value.mv_data), value.mv_size};
}

// It covers the key too, so that a value cannot pass under a damaged key.
std::uint32_t checksum(std::string_view key, std::string_view value) {
  const std::uint64_t seed = XXH3_64bits(key.data(), key.size());
  return static_cast<std::uint32_t>(XXH3_64bits_withSeed(value.data(), value.size(), seed));
}

std::size_t index_of(TableId table) { return static_cast<std::size_t>(table); }

// The bytes that LMDB believes the file to have.
std::uint64_t extent_of(MDB_env* environment) {
  MDB_envinfo info{};
  MDB_stat stat{};
  mdb_env_info(environment, &info);
  mdb_env_stat(environment, &stat);
  return (std::uint64_t{info.me_last_pgno} + 1) * stat.ms_psize;
}

}  // namespace

Database::Database(Path file)
    : file_(std::move(file)),
      crash_report_(fmt::format("redtag: {} is damaged or cut short: LMDB cannot follow its pages. "
                                "It was left as it is; keep it.\n",
                                printable(file_.native()))),
      environment_(nullptr, mdb_env_close) {
  CrashGuard::install();
  const CrashGuard guard(crash_report_);
  MDB_env* environment = nullptr;
  check(mdb_env_create(&environment));
  environment_.reset(environment);
  check(mdb_env_set_maxdbs(environment, kTableCount));
  check(mdb_env_set_mapsize(environment, kMapHeadroom));
  check(mdb_env_set_assert(environment, [](MDB_env*, const char*) { CrashGuard::trip(); }));
  // LMDB's own lock needs robust mutexes, which do not recover from a kill everywhere.
  check(mdb_env_open(environment, file_.c_str(), MDB_NOSUBDIR | MDB_NOLOCK, 0660));
  MDB_stat stat{};
  check(mdb_env_stat(environment, &stat));
  if (!commit_records_agree(file_, stat.ms_psize)) check(MDB_CORRUPTED);
  open_tables();
  refuse_if_truncated();
}

bool Database::has_content(const Path& file) {
  std::error_code absent;
  const std::uintmax_t size = std::filesystem::file_size(file, absent);
  return !absent && size > 0;
}

void Database::open_tables() {
  MDB_envinfo info{};
  mdb_env_info(environment_.get(), &info);
  const bool is_new = info.me_last_txnid == 0;

  Tables tables(*this, is_new ? Tables::Access::write : Tables::Access::read);
  for (std::size_t index = 0; index < kTableCount; ++index) {
    check(mdb_dbi_open(tables.transaction_, kTableNames.names[index].data(),
                       is_new ? MDB_CREATE : 0, &tables_[index]));
    if (index != index_of(TableId::meta)) continue;
    // Before the other tables, which a later format may not have.
    if (is_new) tables.put(TableId::meta, "format", to_bytes(kFormatVersion));
    const auto format = tables.load<std::uint64_t>(TableId::meta, "format");
    if (!format) check(MDB_CORRUPTED);
    require_known_format(*format, file_.native());
  }
  tables.commit();
  if (is_new) sync_folder(file_.parent_path());
}

// LMDB never writes pages that it frees within a transaction, so a sound file can be a little
// short. Only reading all of it tells that from a truncated one, which trips the guard.
void Database::refuse_if_truncated() {
  if (std::filesystem::file_size(file_) >= extent_of(environment_.get())) return;
  Tables tables(*this, Tables::Access::read);
  MDB_cursor* free_pages = nullptr;
  check(mdb_cursor_open(tables.transaction_, 0, &free_pages));
  for (MDB_val key{}, value{}; mdb_cursor_get(free_pages, &key, &value, MDB_NEXT) == 0;) {
    checksum(bytes_of(key), bytes_of(value));
  }
  mdb_cursor_close(free_pages);
  for (std::size_t index = 0; index < kTableCount; ++index) {
    tables.check_all(static_cast<TableId>(index));
  }
}

// The map follows the file, so that address space is no larger than the store needs.
void Database::keep_map_ahead() {
  MDB_envinfo info{};
  mdb_env_info(environment_.get(), &info);
  const std::uint64_t extent = extent_of(environment_.get());
  if (info.me_mapsize >= std::min(extent + kMapHeadroom, kMaxMap)) return;
  const std::uint64_t wanted = (extent / kMapHeadroom + 3) * kMapHeadroom;
  check(
      mdb_env_set_mapsize(environment_.get(), static_cast<std::size_t>(std::min(wanted, kMaxMap))));
}

void Database::check(int result) const {
  if (result == MDB_SUCCESS) return;
  if (result > 0) fail_system(fmt::format("cannot use {}", file_.native()), result);
  if (result == MDB_MAP_FULL) fail(Fault::full, "{} cannot grow any further", file_.native());
  fail(Fault::damaged, "{} is damaged ({}); it was left as it is", file_.native(),
       mdb_strerror(result));
}

Tables::Tables(Database& database, Access access) : database_(database) {
  if (access == Access::write && database_.sync_failed_) {
    fail(Fault::damaged, "a write to {} failed; check the disk and restart",
         database_.file_.native());
  }
  const CrashGuard guard(database_.crash_report_);
  database_.keep_map_ahead();
  database_.check(mdb_txn_begin(database_.environment_.get(), nullptr,
                                access == Access::read ? MDB_RDONLY : 0, &transaction_));
}

Tables::~Tables() {
  close_cursors();
  if (transaction_ != nullptr) mdb_txn_abort(transaction_);
}

void Tables::close_cursors() {
  for (MDB_cursor*& cursor : cursors_) mdb_cursor_close(std::exchange(cursor, nullptr));
}

// A kept cursor starts from its own page, which suits keys that come in order.
MDB_cursor* Tables::cursor(TableId table) {
  MDB_cursor*& cursor = cursors_[index_of(table)];
  if (cursor == nullptr) {
    const CrashGuard guard(database_.crash_report_);
    database_.check(mdb_cursor_open(transaction_, database_.tables_[index_of(table)], &cursor));
  }
  return cursor;
}

std::optional<Row> Tables::move(TableId table, MDB_cursor* cursor, std::string_view key,
                                int operation) {
  const CrashGuard guard(database_.crash_report_);
  if (operation == MDB_SET_RANGE && key.empty()) operation = MDB_FIRST;
  MDB_val found_key = value_of(key);
  MDB_val found{};
  const int result =
      mdb_cursor_get(cursor, &found_key, &found, static_cast<MDB_cursor_op>(operation));
  if (result == MDB_NOTFOUND) return std::nullopt;
  database_.check(result);

  const std::string_view stored = bytes_of(found);
  if (stored.size() >= kChecksumBytes) {
    const Row row{bytes_of(found_key), stored.substr(0, stored.size() - kChecksumBytes)};
    if (checksum(row.key, row.value) == read_big_endian(stored.substr(row.value.size())))
      return row;
  }
  fail(Fault::damaged, "{} is damaged (a row of \"{}\" fails its checksum); it was left as it is",
       database_.file_.native(), kTableNames.of(table));
}

// Landing on the next row checks it too, so that a row with a damaged key is not just "absent".
std::optional<std::string_view> Tables::get(TableId table, std::string_view key) {
  const auto row = first_from(table, key);
  return row && row->key == key ? std::optional(row->value) : std::nullopt;
}

std::optional<Row> Tables::first_from(TableId table, std::string_view key) {
  return move(table, cursor(table), key, MDB_SET_RANGE);
}

std::optional<Row> Tables::last(TableId table) { return move(table, cursor(table), {}, MDB_LAST); }

void Tables::scan(TableId table, std::string_view key,
                  const std::function<bool(const Row&)>& visit) {
  // It takes the kept cursor away, so that `visit` may read the same table.
  const std::unique_ptr<MDB_cursor, void (*)(MDB_cursor*)> own(cursor(table), mdb_cursor_close);
  cursors_[index_of(table)] = nullptr;
  auto row = move(table, own.get(), key, MDB_SET_RANGE);
  while (row && visit(*row)) row = move(table, own.get(), {}, MDB_NEXT);
}

void Tables::write(TableId table, std::string_view key, std::string_view value, unsigned flags) {
  const CrashGuard guard(database_.crash_report_);
  std::string check;
  append_big_endian(check, checksum(key, value), kChecksumBytes);
  MDB_val stored_key = value_of(key);
  MDB_val space{value.size() + kChecksumBytes, nullptr};
  database_.check(mdb_cursor_put(cursor(table), &stored_key, &space, flags | MDB_RESERVE));
  char* destination = static_cast<char*>(space.mv_data);
  check.copy(destination + value.copy(destination, value.size()), kChecksumBytes);
  bytes_written_ += key.size() + space.mv_size;
}

void Tables::put(TableId table, std::string_view key, std::string_view value) {
  write(table, key, value, 0);
}

void Tables::append(TableId table, std::string_view key, std::string_view value) {
  write(table, key, value, MDB_APPEND);
}

bool Tables::erase(TableId table, std::string_view key) {
  if (!get(table, key)) return false;
  const CrashGuard guard(database_.crash_report_);
  database_.check(mdb_cursor_del(cursor(table), 0));
  return true;
}

std::uint64_t Tables::rows(TableId table) {
  const CrashGuard guard(database_.crash_report_);
  MDB_stat stat{};
  database_.check(mdb_stat(transaction_, database_.tables_[index_of(table)], &stat));
  return stat.ms_entries;
}

std::uint64_t Tables::bytes_used() {
  const CrashGuard guard(database_.crash_report_);
  std::uint64_t bytes = 0;
  for (const unsigned table : database_.tables_) {
    MDB_stat stat{};
    database_.check(mdb_stat(transaction_, table, &stat));
    bytes += std::uint64_t{stat.ms_psize} *
             (stat.ms_branch_pages + stat.ms_leaf_pages + stat.ms_overflow_pages);
  }
  return bytes;
}

std::uint64_t Tables::bytes_spare() {
  const std::uint64_t extent = extent_of(database_.environment_.get());
  return extent - std::min(extent, bytes_used());
}

void Tables::check_all(TableId table) {
  scan(table, {}, [](const Row&) { return true; });
}

void Tables::commit() {
  const CrashGuard guard(database_.crash_report_);
  close_cursors();
  int result = mdb_txn_commit(std::exchange(transaction_, nullptr));
  // LMDB reports a short write, which is how a disk fills up, as EIO.
  if (result == EIO && free_space(database_.file_) < kMapHeadroom) result = ENOSPC;
  database_.sync_failed_ = result == EIO;
  database_.check(result);
}

}  // namespace redtag
