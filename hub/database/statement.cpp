#include "hub/database/statement.hpp"

#include <sqlite3.h>

namespace redtag::hub {
namespace {

// SQLite takes a null pointer for NULL, not for nothing.
const char* never_null(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

}  // namespace

void fail_sqlite(sqlite3* connection) {
  const int code = sqlite3_errcode(connection);
  Fault fault = code == SQLITE_FULL ? Fault::full : Fault::system;
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) fault = Fault::damaged;
  fail(fault, "the hub's database: {}", sqlite3_errmsg(connection));
}

Statement::~Statement() { sqlite3_reset(prepared_); }

bool Statement::step() {
  column_ = 0;
  const int result = sqlite3_step(prepared_);
  if (result != SQLITE_ROW && result != SQLITE_DONE) check(result);
  return result == SQLITE_ROW;
}

void Statement::bind(std::string_view text) {
  check(sqlite3_bind_text64(prepared_, ++parameter_, never_null(text), text.size(), SQLITE_STATIC,
                            SQLITE_UTF8));
}

void Statement::bind_number(std::int64_t number) {
  check(sqlite3_bind_int64(prepared_, ++parameter_, number));
}

void Statement::bind_bytes(std::string_view bytes, bool copy) {
  check(sqlite3_bind_blob64(prepared_, ++parameter_, never_null(bytes), bytes.size(),
                            copy ? SQLITE_TRANSIENT : SQLITE_STATIC));
}

void Statement::check(int result) const {
  if (result != SQLITE_OK) fail_sqlite(sqlite3_db_handle(prepared_));
}

std::int64_t Statement::next_number() { return sqlite3_column_int64(prepared_, column_++); }

std::string_view Statement::next_bytes() {
  const void* bytes = sqlite3_column_blob(prepared_, column_);
  const int size = sqlite3_column_bytes(prepared_, column_++);
  return {static_cast<const char*>(bytes), static_cast<std::size_t>(size)};
}

std::string Statement::whole_row() {
  std::string row;
  while (column_ < sqlite3_column_count(prepared_)) ByteWriter(row).put(next_bytes());
  return row;
}

}  // namespace redtag::hub
