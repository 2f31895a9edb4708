#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "hub/database/statement.hpp"
#include "platform/files.hpp"

namespace redtag::hub {

template <typename Row>
using Visit = std::function<void(const Row&)>;

// A connection, for one thread. Each `sql` is a string literal, prepared once; while its rows are
// being visited, that one statement cannot be run again.
class Sqlite {
 public:
  // The file must exist. An empty path is a private database that ends with this object.
  explicit Sqlite(const Path& path);

  void run_script(std::string_view sql);

  // Returns how many rows it changed.
  template <typename... Values>
  std::uint64_t run(const char* sql, const Values&... values) {
    Statement statement(prepared(sql));
    (statement.bind(values), ...);
    statement.step();
    return changes();
  }

  template <typename Row, typename... Values>
  void each(const char* sql, const Visit<Row>& visit, const Values&... values) {
    Statement statement(prepared(sql));
    (statement.bind(values), ...);
    for (Row row{}; statement.step(); visit(row)) statement.read(row);
  }

  template <typename Row, typename... Values>
  std::vector<Row> all(const char* sql, const Values&... values) {
    std::vector<Row> rows;
    each<Row>(
        sql, [&](const Row& row) { rows.push_back(row); }, values...);
    return rows;
  }

  template <typename Row, typename... Values>
  std::optional<Row> first(const char* sql, const Values&... values) {
    Statement statement(prepared(sql));
    (statement.bind(values), ...);
    std::optional<Row> row;
    if (statement.step()) statement.read(row.emplace());
    return row;
  }

  // The first column of the first row. No row, and NULL, are zero.
  template <typename... Values>
  std::uint64_t number(const char* sql, const Values&... values) {
    return first<std::uint64_t>(sql, values...).value_or(0);
  }

  // The SHA-256 of all that the query returns.
  Digest digest(const char* sql);
  // The first column of each row of a query that is put together at run time.
  void each_once(const std::string& sql, const Visit<std::string_view>& visit);
  bool in_transaction() const;
  void copy_to(const Path& path);
  sqlite3* handle() { return connection_.get(); }

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  sqlite3_stmt* prepared(const char* sql);
  std::uint64_t changes() const;

  std::unique_ptr<sqlite3, Close> connection_;
  std::unordered_map<const char*, std::unique_ptr<sqlite3_stmt, Close>> prepared_;
};

// What the classes that hold the SQL have in common.
class Tables {
 public:
  explicit Tables(Sqlite& sql) : sql_(sql) {}

 protected:
  Sqlite& sql_;
};

}  // namespace redtag::hub
