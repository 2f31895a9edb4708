#include "hub/database/command_tables.hpp"

namespace redtag::hub {

void CommandTables::add(QueuedCommand& command, bool urgent) {
  command.id = sql_.number("SELECT max(id) FROM commands") + 1;
  // A rule set may wait minutes for its lists. A resume must wait with it, but not a halt.
  const std::string_view passed = command.name == "halt" ? "set-rules" : "close";
  command.turn =
      !urgent
          ? command.id
          : sql_.number(
                "SELECT max(turn) FROM commands INDEXED BY commands_pending WHERE station = ?"
                " AND state IN ('queued', 'sent') AND (state = 'sent' OR name NOT IN ('close', ?))",
                command.station, passed);
  sql_.run("INSERT INTO commands VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", command);
}

void CommandTables::save(const QueuedCommand& command) {
  sql_.run(
      "UPDATE commands SET state = ?3, number = ?9, origin = ?10, cancelling = ?11, reply = ?13,"
      " args = ?14 WHERE id = ?1",
      command);
}

QueuedCommand CommandTables::at(std::uint64_t id) {
  auto command = sql_.first<QueuedCommand>("SELECT * FROM commands WHERE id = ?", id);
  if (!command) fail(Fault::not_found, "there is no command {}", id);
  return std::move(*command);
}

std::optional<QueuedCommand> CommandTables::with_nonce(std::string_view nonce) {
  return sql_.first<QueuedCommand>("SELECT * FROM commands WHERE nonce = ?", nonce);
}

std::optional<QueuedCommand> CommandTables::first_pending(std::string_view station) {
  return sql_.first<QueuedCommand>(
      "SELECT * FROM commands INDEXED BY commands_pending"
      " WHERE station = ? AND state IN ('queued', 'sent') ORDER BY turn, id",
      station);
}

std::optional<QueuedCommand> CommandTables::before(const QueuedCommand& command) {
  return sql_.first<QueuedCommand>(
      "SELECT * FROM commands WHERE station = ? AND id < ? AND name != 'close' ORDER BY id DESC",
      command.station, command.id);
}

std::vector<NextCommand> CommandTables::next_for_online(Time now) {
  return sql_.all<NextCommand>(
      "SELECT next.id, number, cancelling, session FROM stations CROSS JOIN commands AS next"
      " ON next.id = (SELECT id FROM commands INDEXED BY commands_pending"
      "   WHERE station = stations.id AND state IN ('queued', 'sent') ORDER BY turn, id LIMIT 1)"
      " WHERE online_until > ? AND NOT revoked",
      now);
}

std::vector<QueuedCommand> CommandTables::named(std::string_view station, std::string_view name) {
  return sql_.all<QueuedCommand>(
      "SELECT * FROM commands WHERE station = ? AND name = ? ORDER BY id", station, name);
}

void CommandTables::each(const Visit<QueuedCommand>& visit) {
  sql_.each("SELECT * FROM commands ORDER BY id", visit);
}

std::uint64_t CommandTables::count_pending(std::string_view station) {
  return sql_.number(
      "SELECT count(*) FROM commands INDEXED BY commands_pending"
      " WHERE station = ? AND state IN ('queued', 'sent')",
      station);
}

}  // namespace redtag::hub
