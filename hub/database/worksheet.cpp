#include "hub/database/worksheet.hpp"

namespace redtag::hub {

Worksheet::Worksheet() : sql_({}) {
  sql_.run_script(R"(
    PRAGMA journal_mode = OFF; PRAGMA cache_size = -32768;
    CREATE TABLE marks (thread BLOB PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE links (one BLOB, other BLOB, PRIMARY KEY (one, other)) WITHOUT ROWID;
    CREATE TABLE amended (thread BLOB PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE stories (thread BLOB PRIMARY KEY, story INTEGER) WITHOUT ROWID;
    CREATE TABLE steps (number INTEGER PRIMARY KEY, story INTEGER, step BLOB, line BLOB);
    CREATE INDEX steps_by_story ON steps (story);
    CREATE TABLE statuses (id BLOB PRIMARY KEY, number INTEGER, standing TEXT) WITHOUT ROWID;
    CREATE TABLE needs (kind INTEGER, name TEXT, PRIMARY KEY (kind, name)) WITHOUT ROWID;
    BEGIN;)");
}

void Worksheet::mark(const Thread& thread) {
  sql_.run("INSERT OR IGNORE INTO marks VALUES (?)", thread);
}

void Worksheet::link(const Thread& one, const Thread& other) {
  sql_.run("INSERT OR IGNORE INTO links VALUES (?1, ?2), (?2, ?1)", one, other);
}

void Worksheet::note_amended(const Thread& line) {
  sql_.run("INSERT OR IGNORE INTO amended VALUES (?)", line);
}

bool Worksheet::follow_links() {
  sql_.run(
      "WITH RECURSIVE reached (thread) AS (SELECT other FROM links WHERE one IN marks"
      "   UNION SELECT other FROM reached JOIN links ON one = thread)"
      " INSERT OR IGNORE INTO marks SELECT thread FROM reached");
  return sql_.number("SELECT 1 FROM amended WHERE thread IN marks") != 0;
}

bool Worksheet::is_marked(const Thread& thread) {
  return sql_.number("SELECT ? IN marks", thread) != 0;
}

bool Worksheet::is_marked_and_amended(const Thread& line) {
  return sql_.number("SELECT ?1 IN amended AND ?1 IN marks", line) != 0;
}

void Worksheet::add(const AuditStep& step, const std::vector<Thread>& threads) {
  std::uint64_t story = 0;
  for (const Thread& thread : threads) {
    if (story == 0) story = sql_.number("SELECT story FROM stories WHERE thread = ?", thread);
  }
  ++steps_;
  if (story == 0) story = steps_;
  for (const Thread& thread : threads) {
    sql_.run("INSERT OR IGNORE INTO stories VALUES (?, ?)", thread, story);
  }
  sql_.run("INSERT INTO steps VALUES (?, ?, ?, ?)", steps_, story, Blob{to_bytes(step)}, step.line);
}

void Worksheet::each_step(const Visit<ToldStep>& visit) {
  sql_.each(
      "SELECT story, step, line, statuses.number, ifnull(standing, 'live')"
      " FROM steps LEFT JOIN statuses ON id = line ORDER BY story, steps.number",
      visit);
}

void Worksheet::add(const LineStatus& status) {
  sql_.run("INSERT OR IGNORE INTO statuses VALUES (?, ?, ?)", status);
}

void Worksheet::each_status(const Visit<LineStatus>& visit) {
  sql_.each("SELECT * FROM statuses ORDER BY id", visit);
}

bool Worksheet::need(Need kind, std::string_view name) {
  return sql_.run("INSERT OR IGNORE INTO needs VALUES (?, ?)", kind, name) > 0;
}

bool Worksheet::needs(Need kind, std::string_view name) {
  return sql_.number("SELECT 1 FROM needs WHERE kind = ? AND name = ?", kind, name) != 0;
}

void Worksheet::each_needed(Need kind, const Visit<std::string>& visit) {
  sql_.each("SELECT name FROM needs WHERE kind = ? ORDER BY name", visit, kind);
}

}  // namespace redtag::hub
