#include "agent/store/lmdb.hpp"

#include <fcntl.h>
#include <lmdb.h>
#include <sys/stat.h>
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

// Room for hundreds of small commits, which mostly use freed pages anyway.
constexpr std::uint64_t kBallastBytes = std::uint64_t{4} << 20U;
// More than any one transaction writes. At MDB_MAP_FULL even deletes fail.
constexpr std::uint64_t kMapHeadroom = std::uint64_t{64} << 20U;
constexpr std::uint64_t kMaxMap = sizeof(void*) == 4 ? std::uint64_t{1} << 30U : UINT64_MAX;

MDB_val value_of(std::string_view bytes) {
  return {bytes.size(), const_cast<char*>(bytes.data())};  // NOLINT: LMDB only reads it
}

std::string_view bytes_of(const MDB_val& value) {
  return {static_cast<const char*>(value.mv_data), value.mv_size};
}

std::optional<Row> checked_row(std::string_view key, std::string_view stored) {
  if (stored.size() < kChecksumBytes) return std::nullopt;
  const Row row{key, stored.substr(0, stored.size() - kChecksumBytes)};
  const bool sound =
      row_checksum(key, row.value) == read_big_endian(stored.substr(row.value.size()));
  return sound ? std::optional(row) : std::nullopt;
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

std::uint32_t row_checksum(std::string_view key, std::string_view value) {
  const std::uint64_t seed = XXH3_64bits(key.data(), key.size());
  return static_cast<std::uint32_t>(XXH3_64bits_withSeed(value.data(), value.size(), seed));
}

template <typename Call>
int Database::guarded(const Call& call) {
  int result = MDB_SUCCESS;
  return survives([&] { result = call(); }) ? result : MDB_CORRUPTED;
}

Database::Database(Path file, Purpose purpose)
    : file_(std::move(file)), environment_(nullptr, mdb_env_close) {
  const bool rescue = purpose == Purpose::rescue;
  if (has_content(file_)) {
    const CommitRecords records(file_);
    if (!(rescue ? records.plausible : records.agree)) check(MDB_INVALID);
  }
  install_crash_guard();
  MDB_env* environment = nullptr;
  check(mdb_env_create(&environment));
  environment_.reset(environment);
  check(mdb_env_set_maxdbs(environment, kTableCount));
  check(mdb_env_set_mapsize(environment, kMapHeadroom));
  check(mdb_env_set_assert(environment, [](MDB_env*, const char*) { trip_crash_guard(); }));
  // LMDB's own lock needs robust mutexes, which do not recover from a kill everywhere.
  const unsigned flags = MDB_NOSUBDIR | MDB_NOLOCK | (rescue ? MDB_RDONLY : 0U);
  check(guarded([&] { return mdb_env_open(environment, file_.c_str(), flags, 0660); }));
  open_tables(purpose);
  if (!rescue) refuse_if_truncated();
}

int Database::descriptor() const {
  int descriptor = -1;
  mdb_env_get_fd(environment_.get(), &descriptor);
  return descriptor;
}

bool Database::replaced() const {
  struct stat opened {};
  struct stat named {};
  if (stat(file_.c_str(), &named) != 0) return errno == ENOENT;
  return fstat(descriptor(), &opened) == 0 && opened.st_ino != named.st_ino;
}

bool Database::has_content(const Path& file) {
  std::error_code absent;
  const std::uintmax_t size = std::filesystem::file_size(file, absent);
  return !absent && size > 0;
}

void Database::open_tables(Purpose purpose) {
  MDB_envinfo info{};
  mdb_env_info(environment_.get(), &info);
  const bool is_new = purpose == Purpose::use && info.me_last_txnid == 0;

  Tables tables(*this, is_new ? Tables::Access::write : Tables::Access::read);
  for (std::size_t index = 0; index < kTableCount; ++index) {
    const int opened = guarded([&] {
      return mdb_dbi_open(tables.transaction_, kTableNames.names[index].data(),
                          is_new ? MDB_CREATE : 0, &tables_[index]);
    });
    // A rescue fails only on the tables that did not open.
    if (purpose == Purpose::rescue) continue;
    check(opened);
    if (index != index_of(TableId::meta)) continue;
    // Before the other tables, which a later format may not have.
    if (is_new) tables.put(TableId::meta, "format", to_bytes(kFormatVersion));
    const auto format = tables.load<std::uint64_t>(TableId::meta, "format");
    if (!format) check(MDB_CORRUPTED);
    require_known_format(*format, file_.native());
  }
  // Committing keeps the tables open. Unlike Tables::commit, this leaves the file alone.
  tables.close_cursors();
  check(mdb_txn_commit(std::exchange(tables.transaction_, nullptr)));
  if (is_new) sync_folder(file_.parent_path());
}

// LMDB never writes pages that it frees within a transaction, so a crash just after a commit can
// leave a sound file a little short. Only reading all of it tells that from a truncated one.
void Database::refuse_if_truncated() {
  const std::uint64_t size = std::filesystem::file_size(file_);
  const std::uint64_t extent = extent_of(environment_.get());
  if (size >= extent) return;
  if (extent - size > kMapHeadroom) check(MDB_PAGE_NOTFOUND);
  Tables tables(*this, Tables::Access::read);
  MDB_cursor* free_pages = nullptr;
  check(mdb_cursor_open(tables.transaction_, 0, &free_pages));
  const int read = guarded([&] {
    for (MDB_val key{}, value{}; mdb_cursor_get(free_pages, &key, &value, MDB_NEXT) == 0;) {
      [[maybe_unused]] const volatile auto sum = row_checksum(bytes_of(key), bytes_of(value));
    }
    return MDB_SUCCESS;
  });
  mdb_cursor_close(free_pages);
  check(read);
  for (std::size_t index = 0; index < kTableCount; ++index) {
    tables.check_all(static_cast<TableId>(index));
  }
}

// The ballast is disk space set aside past the end of the file, and never written. When someone
// else fills the disk, the next commits grow into it, so a halt or an ack needs no second try.
// Nothing here may fail a commit that is done, and some file systems cannot set space aside.
void Database::keep_ballast() {
  const std::uint64_t extent = extent_of(environment_.get());
  if (std::exchange(last_extent_, extent) == extent && allocated_ >= extent + kBallastBytes / 2) {
    return;
  }
  std::error_code unknown;
  if (file_size(file_, unknown) < extent) resize_file(file_, extent, unknown);
  const std::filesystem::space_info disk = space(file_, unknown);
  const std::uint64_t ballast = std::min<std::uint64_t>(kBallastBytes, disk.capacity / 16);
  if (!unknown && allocated_ < extent + ballast / 2 && disk.available >= 2 * ballast &&
      fallocate(descriptor(), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(extent),
                static_cast<off_t>(ballast)) == 0) {
    allocated_ = extent + ballast;
  }
}

// The map follows the file, so that address space is no larger than the store needs.
int Database::keep_map_ahead() {
  MDB_envinfo info{};
  mdb_env_info(environment_.get(), &info);
  const std::uint64_t extent = extent_of(environment_.get());
  if (info.me_mapsize >= std::min(extent + kMapHeadroom, kMaxMap)) return MDB_SUCCESS;
  const std::uint64_t wanted = (extent / kMapHeadroom + 3) * kMapHeadroom;
  return mdb_env_set_mapsize(environment_.get(),
                             static_cast<std::size_t>(std::min(wanted, kMaxMap)));
}

void Database::check(int result) const {
  if (result == MDB_SUCCESS) return;
  // No call of ours is invalid by itself.
  if (result > 0 && result != EINVAL)
    fail_system(fmt::format("cannot use {}", file_.native()), result);
  if (result == MDB_MAP_FULL) fail(Fault::full, "{} cannot grow any further", file_.native());
  fail(Fault::damaged, "{} is damaged ({}); it was left as it is", file_.native(),
       mdb_strerror(result));
}

Tables::Tables(Database& database, Access access) : database_(database) {
  if (access == Access::write && database_.sync_failed_) {
    fail(Fault::damaged, "a write to {} failed; check the disk and restart",
         database_.file_.native());
  }
  // What is committed to a file with no name would be gone with this process.
  if (database_.replaced()) {
    fail(Fault::damaged, "{} was removed or replaced while in use", database_.file_.native());
  }
  database_.check(database_.guarded([&] {
    const int mapped = database_.keep_map_ahead();
    if (mapped != MDB_SUCCESS) return mapped;
    return mdb_txn_begin(database_.environment_.get(), nullptr,
                         access == Access::read ? MDB_RDONLY : 0, &transaction_);
  }));
}

Tables::~Tables() {
  close_cursors();
  if (transaction_ != nullptr) survives([&] { mdb_txn_abort(transaction_); });
}

void Tables::close_cursors() {
  for (MDB_cursor*& cursor : cursors_) mdb_cursor_close(std::exchange(cursor, nullptr));
}

// A kept cursor starts from its own page, which suits keys that come in order.
MDB_cursor* Tables::cursor(TableId table) {
  MDB_cursor*& cursor = cursors_[index_of(table)];
  if (cursor == nullptr) {
    database_.check(database_.guarded([&] {
      return mdb_cursor_open(transaction_, database_.tables_[index_of(table)], &cursor);
    }));
  }
  return cursor;
}

std::optional<Row> Tables::move(TableId table, MDB_cursor* cursor, std::string_view key,
                                int operation) {
  if (operation == MDB_SET_RANGE && key.empty()) operation = MDB_FIRST;
  std::optional<Row> row;
  // The checksum reads every byte under the guard, so the caller can read them without one.
  const int result = database_.guarded([&] {
    MDB_val found_key = value_of(key);
    MDB_val found{};
    const int moved =
        mdb_cursor_get(cursor, &found_key, &found, static_cast<MDB_cursor_op>(operation));
    if (moved == MDB_SUCCESS) row = checked_row(bytes_of(found_key), bytes_of(found));
    return moved;
  });
  if (result == MDB_NOTFOUND) return std::nullopt;
  database_.check(result);
  if (row) return row;
  fail(Fault::damaged, "{} is damaged (a row of \"{}\" fails its checksum); it was left as it is",
       database_.file_.native(), kTableNames.of(table));
}

// Landing on the next row checks it too, so that a row with a damaged key is not just "absent".
std::optional<std::string_view> Tables::get(TableId table, std::string_view key) {
  const auto row = first_from(table, key);
  if (row && row->key == key) return row->value;
  // These few rows say much by their absence: that nothing was ever acked, or freed.
  if (table == TableId::meta) check_all(table);
  return std::nullopt;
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
  std::string check;
  append_big_endian(check, row_checksum(key, value), kChecksumBytes);
  MDB_val stored_key = value_of(key);
  MDB_val space{value.size() + kChecksumBytes, nullptr};
  MDB_cursor* const at = cursor(table);
  database_.check(database_.guarded(
      [&] { return mdb_cursor_put(at, &stored_key, &space, flags | MDB_RESERVE); }));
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
  MDB_cursor* const at = cursor(table);
  database_.check(database_.guarded([&] { return mdb_cursor_del(at, 0); }));
  ++bytes_written_;
  return true;
}

std::uint64_t Tables::rows(TableId table) {
  MDB_stat stat{};
  database_.check(database_.guarded(
      [&] { return mdb_stat(transaction_, database_.tables_[index_of(table)], &stat); }));
  return stat.ms_entries;
}

std::uint64_t Tables::bytes_used() {
  std::uint64_t bytes = 0;
  for (const unsigned table : database_.tables_) {
    MDB_stat stat{};
    database_.check(database_.guarded([&] { return mdb_stat(transaction_, table, &stat); }));
    bytes += std::uint64_t{stat.ms_psize} *
             (stat.ms_branch_pages + stat.ms_leaf_pages + stat.ms_overflow_pages);
  }
  // A damaged count of pages would pass for a full store.
  if (bytes > extent_of(database_.environment_.get()) + 4 * kMapHeadroom)
    database_.check(MDB_CORRUPTED);
  return bytes;
}

std::uint64_t Tables::bytes_spare() {
  const std::uint64_t extent = extent_of(database_.environment_.get());
  return extent - std::min(extent, bytes_used());
}

// A damaged page can hide a row, or show one twice in its place.
void Tables::check_all(TableId table, const std::function<void(const Row&)>& visit) {
  std::uint64_t left = rows(table);
  std::string_view before;
  bool sound = true;
  scan(table, {}, [&](const Row& row) {
    sound = left-- > 0 && std::exchange(before, row.key) < row.key;
    if (sound && visit) visit(row);
    return sound;
  });
  if (sound && left == 0) return;
  fail(Fault::damaged, "{} is damaged (rows of \"{}\" cannot be reached); it was left as it is",
       database_.file_.native(), kTableNames.of(table));
}

void Tables::commit() {
  close_cursors();
  int result =
      database_.guarded([&] { return mdb_txn_commit(std::exchange(transaction_, nullptr)); });
  // LMDB reports a short write, which is how a disk fills up, as EIO.
  if (result == EIO && free_space(database_.file_) < kMapHeadroom) result = ENOSPC;
  database_.sync_failed_ = result == EIO;
  database_.check(result);
  database_.keep_ballast();
}

}  // namespace redtag
