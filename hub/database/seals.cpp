#include "hub/database/seals.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

namespace redtag::hub {
namespace {

std::string_view bytes_of_value(sqlite3_value* value) {
  const void* bytes = sqlite3_value_blob(value);
  return {static_cast<const char*>(bytes), static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

void toggle(std::string_view bytes, Digest& seal) {
  for (std::size_t index = 0; index < std::min(bytes.size(), seal.size()); ++index) {
    seal.at(index) = static_cast<char>(seal.at(index) ^ bytes[index]);
  }
}

// toggled(seal, table, column...): the seal with that row added, or taken out again.
void toggled(sqlite3_context* call, int count, sqlite3_value** values) noexcept {
  std::string row;
  ByteWriter writer(row);
  writer.put(static_cast<unsigned>(count));
  for (sqlite3_value* value : std::span(values, static_cast<std::size_t>(count)).subspan(1)) {
    writer.put(static_cast<unsigned>(sqlite3_value_type(value)));
    writer.put(bytes_of_value(value));
  }
  Digest seal = sha256({*static_cast<const std::string*>(sqlite3_user_data(call)), row});
  toggle(bytes_of_value(*values), seal);
  sqlite3_result_blob(call, seal.data(), static_cast<int>(seal.size()), SQLITE_TRANSIENT);
}

std::string quoted_name(std::string_view name) {
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

// A name read from the file goes into SQL only as hex or quoted.
std::string toggled_call(std::string_view seal, std::string_view table, std::string_view row,
                         const std::vector<std::string>& columns) {
  std::string call = fmt::format("toggled({}, x'{}'", seal, to_hex(table));
  for (const std::string& column : columns)
    call += fmt::format(", {}.{}", row, quoted_name(column));
  return call + ')';
}

}  // namespace

void Seals::watch(std::string_view key, const std::vector<std::string_view>& except) {
  sqlite3* connection = sql_.handle();
  const auto forget = [](void* kept) { delete static_cast<std::string*>(kept); };
  // A trigger planted in the file must not have the hub seal a change. Temporary ones still run.
  if (sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr) != SQLITE_OK ||
      sqlite3_create_function_v2(connection, "toggled", -1, SQLITE_UTF8, new std::string(key),
                                 toggled, nullptr, nullptr, forget) != SQLITE_OK) {
    fail_sqlite(connection);
  }

  // Without this, REPLACE would remove a row unseen.
  std::string script = "PRAGMA recursive_triggers = ON;";
  for (std::string& name : sql_.all<std::string>(
           "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table'"
           " AND name NOT LIKE 'sqlite%' AND name != 'seals' ORDER BY name")) {
    if (std::ranges::count(except, name) > 0) continue;
    auto columns = sql_.all<std::string>("SELECT name FROM pragma_table_info(?)", name);
    const std::string removed = toggled_call("seal", name, "old", columns);
    for (const auto& [change, seal] :
         {std::pair{"INSERT", toggled_call("seal", name, "new", columns)},
          {"UPDATE", toggled_call(removed, name, "new", columns)},
          {"DELETE", removed}}) {
      script += fmt::format(
          "CREATE TEMP TRIGGER seal_{0}_{1} AFTER {1} ON main.{2} BEGIN"
          " UPDATE seals SET seal = {3} WHERE name = CAST(x'{4}' AS TEXT); END;",
          tables_.size(), change, quoted_name(name), seal, to_hex(name));
    }
    tables_.push_back({std::move(name), std::move(columns)});
  }
  sql_.run_script(script);
}

void Seals::start() {
  for (const Table& table : tables_) {
    sql_.run("INSERT INTO seals VALUES (?, ?)", table.name, Blob{seal_now(table)});
  }
}

std::vector<std::string> Seals::broken() {
  auto broken = sql_.all<std::string>("SELECT name FROM seals");
  for (const Table& table : tables_) {
    std::erase(broken, table.name);
    if (sql_.first<std::string>("SELECT seal FROM seals WHERE name = ?", table.name) !=
        seal_now(table)) {
      broken.push_back(table.name);
    }
  }
  return broken;
}

// It starts from the hash of a row with no columns, so that an emptied table has a secret seal too.
std::string Seals::seal_now(const Table& table) {
  Digest seal{};
  sql_.each_once(fmt::format("SELECT {} UNION ALL SELECT {} FROM {} AS sealed",
                             toggled_call("x''", table.name, "", {}),
                             toggled_call("x''", table.name, "sealed", table.columns),
                             quoted_name(table.name)),
                 [&](std::string_view row) { toggle(row, seal); });
  return {seal.data(), seal.size()};
}

}  // namespace redtag::hub
