#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>

#include "platform/bytes.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace redtag::hub {

// Stored as bytes, where a plain string is stored as text.
struct Blob {
  std::string bytes;
};

// Stored in one column, where a plain struct takes a column for each of its fields.
template <typename T>
struct Packed : T {};

// Specialise it with an enumeration's Names to store that by name.
template <typename Enum>
inline constexpr auto kStoredNames = nullptr;

template <typename T>
concept StoredByName = requires(T value) {
  kStoredNames<T>.of(value);
};

// Throws the connection's last error as Fault::full, Fault::damaged or Fault::system.
[[noreturn]] void fail_sqlite(sqlite3* connection);

// One use of a prepared statement. Values are bound, and columns read, from left to right.
class Statement {
 public:
  explicit Statement(sqlite3_stmt* prepared) : prepared_(prepared) {}
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;
  ~Statement();

  // Whether there is a row to read.
  bool step();

  // The text must outlive the statement.
  void bind(std::string_view text);
  void bind(const Blob& blob) { bind_bytes(blob.bytes, false); }
  void bind(Time time) { bind_number(time.time_since_epoch().count()); }
  template <NumberLike T>
  void bind(T value) {
    if constexpr (StoredByName<T>) {
      bind(kStoredNames<T>.of(value));
    } else {
      bind_number(static_cast<std::int64_t>(value));
    }
  }
  template <typename Tag>
  void bind(const Hash<Tag>& hash) {
    bind_bytes(hash.bytes(), false);
  }
  template <typename T>
  void bind(const Packed<T>& value) {
    bind_bytes(to_bytes<T>(value), true);
  }
  template <HasFields T>
  void bind(const T& row) {
    std::apply([this](const auto&... field) { (this->bind(field), ...); }, T::fields(row));
  }

  // Valid until the next step.
  void read(std::string_view& text) { text = next_bytes(); }
  void read(std::string& text) { text = next_bytes(); }
  void read(Blob& blob) { blob.bytes = next_bytes(); }
  void read(Time& time) { time = Time(Milliseconds(next_number())); }
  template <NumberLike T>
  void read(T& value) {
    if constexpr (StoredByName<T>) {
      const auto named = kStoredNames<T>.find(next_bytes());
      if (!named) fail(Fault::damaged, "the hub's database holds a state that is not known");
      value = *named;
    } else {
      value = static_cast<T>(next_number());
    }
  }
  template <typename Tag>
  void read(Hash<Tag>& hash) {
    hash = {};
    next_bytes().copy(hash.digest.data(), hash.digest.size());
  }
  template <typename T>
  void read(Packed<T>& value) {
    ByteReader(next_bytes()).get(static_cast<T&>(value));
  }
  template <HasFields T>
  void read(T& row) {
    std::apply([this](auto&... field) { (this->read(field), ...); }, T::fields(row));
  }
  template <typename First, typename Second>
  void read(std::pair<First, Second>& joined) {
    read(joined.first);
    read(joined.second);
  }
  // Every column of the row, whatever its type, to compare it with another.
  std::string whole_row();

 private:
  void bind_number(std::int64_t number);
  void bind_bytes(std::string_view bytes, bool copy);
  void check(int result) const;
  std::int64_t next_number();
  std::string_view next_bytes();

  sqlite3_stmt* prepared_;
  int parameter_ = 0;
  int column_ = 0;
};

}  // namespace redtag::hub
