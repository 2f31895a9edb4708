#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "agent/protocol/ids.hpp"
#include "platform/bytes.hpp"
#include "platform/files.hpp"

struct MDB_env;
struct MDB_txn;
struct MDB_cursor;

// LMDB as the store needs it. It has no checksums and returns flipped bytes without a word, so
// every value here carries one, and a value that fails it is Fault::damaged.
namespace redtag {

enum class TableId {
  meta,
  journal,
  entries,
  history,
  keys,
  recent_keys,
  lines,
  recent_lines,
  rules,
  notes,
};
constexpr std::size_t kTableCount = 10;

// The data file. It takes no lock, so the caller must hold the folder's.
class Database {
 public:
  // To `rescue` is to read whatever LMDB can still reach in a file that would be refused.
  enum class Purpose { use, rescue };

  // Makes the tables if the file is new. A file that is refused is left as it is.
  explicit Database(Path file, Purpose purpose = Purpose::use);

  // Whether an existing file has ever been committed to.
  static bool has_content(const Path& file);
  // Whether the file that was opened has lost its name.
  bool replaced() const;

 private:
  friend class Tables;
  void open_tables(Purpose purpose);
  int keep_map_ahead();
  void refuse_if_truncated();
  void keep_ballast();
  int descriptor() const;
  // Returns the result of a call to LMDB, or MDB_CORRUPTED if it crashed.
  template <typename Call>
  int guarded(const Call& call);
  void check(int result) const;

  Path file_;
  std::unique_ptr<MDB_env, void (*)(MDB_env*)> environment_;
  std::array<unsigned, kTableCount> tables_{};
  // After a failed sync, nobody knows what is on the disk.
  bool sync_failed_ = false;
  // How far the disk's blocks are known to be ours.
  std::uint64_t allocated_ = 0;
  std::uint64_t last_extent_ = 0;
};

constexpr std::size_t kChecksumBytes = 4;
// What follows each value in the file. It covers the key too, so that a value cannot pass under a
// damaged key.
std::uint32_t row_checksum(std::string_view key, std::string_view value);

// Both borrow from the map until the transaction's next write.
struct Row {
  std::string_view key;
  std::string_view value;
};

// One LMDB transaction. Unless it is committed, nothing of it remains.
class Tables {
 public:
  enum class Access { read, write };

  Tables(Database& database, Access access);
  Tables(const Tables&) = delete;
  Tables& operator=(const Tables&) = delete;
  ~Tables();

  std::optional<std::string_view> get(TableId table, std::string_view key);
  // The first row whose key is `key` or later.
  std::optional<Row> first_from(TableId table, std::string_view key);
  std::optional<Row> last(TableId table);
  // Visits rows from `key` on, while `visit` returns true. It must not write to this table.
  void scan(TableId table, std::string_view key, const std::function<bool(const Row&)>& visit);

  void put(TableId table, std::string_view key, std::string_view value);
  // For a key after all others. It fills pages to the brim, where `put` leaves them half empty.
  void append(TableId table, std::string_view key, std::string_view value);
  bool erase(TableId table, std::string_view key);

  template <typename T>
  std::optional<T> load(TableId table, std::string_view key) {
    const auto bytes = get(table, key);
    return bytes ? std::optional(from_bytes<T>(*bytes)) : std::nullopt;
  }

  std::uint64_t rows(TableId table);
  // Of the pages in use. The file may be larger, since it never shrinks.
  std::uint64_t bytes_used();
  // Of the pages in the file that are free for reuse.
  std::uint64_t bytes_spare();
  std::uint64_t bytes_written() const { return bytes_written_; }
  // Reads every row, and so checks it and that none is hidden.
  void check_all(TableId table, const std::function<void(const Row&)>& visit = {});

  // Returns once everything is on the disk.
  void commit();

 private:
  friend class Database;
  MDB_cursor* cursor(TableId table);
  std::optional<Row> move(TableId table, MDB_cursor* cursor, std::string_view key, int operation);
  void write(TableId table, std::string_view key, std::string_view value, unsigned flags);
  void close_cursors();

  Database& database_;
  MDB_txn* transaction_ = nullptr;
  std::array<MDB_cursor*, kTableCount> cursors_{};
  std::uint64_t bytes_written_ = 0;
};

inline std::string key_of(Sequence sequence) {
  std::string key;
  append_big_endian(key, number_of(sequence), 8);
  return key;
}

inline Sequence sequence_in(std::string_view key) { return Sequence{read_big_endian(key)}; }

}  // namespace redtag
