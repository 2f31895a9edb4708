#include "hub/database/user_tables.hpp"

namespace redtag::hub {

std::optional<User> UserTables::find(std::string_view name) {
  return sql_.first<User>("SELECT * FROM users WHERE name = ?", name);
}

std::vector<User> UserTables::all() { return sql_.all<User>("SELECT * FROM users ORDER BY name"); }

void UserTables::save(const User& user) {
  sql_.run("REPLACE INTO users VALUES (?, ?, ?, ?)", user);
}

void UserTables::remove(const User& user) {
  sql_.run("DELETE FROM tokens WHERE user = ?", user.name);
  sql_.run("DELETE FROM users WHERE name = ?", user.name);
}

std::optional<User> UserTables::owner_of(const TokenHash& hash) {
  return sql_.first<User>("SELECT users.* FROM tokens JOIN users ON name = user WHERE hash = ?",
                          hash);
}

std::vector<Token> UserTables::tokens() {
  return sql_.all<Token>("SELECT * FROM tokens ORDER BY user, added_at");
}

void UserTables::add(const Token& token) {
  sql_.run("INSERT INTO tokens VALUES (?, ?, ?, ?, ?)", token);
}

bool UserTables::remove_token(std::string_view id) {
  return sql_.run("DELETE FROM tokens WHERE id = ?", id) > 0;
}

}  // namespace redtag::hub
