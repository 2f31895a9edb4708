#pragma once

#include "hub/database/sqlite.hpp"
#include "platform/names.hpp"

namespace redtag::hub {

// Each may do all that the one before may.
enum class Role { viewer, engineer, admin };
constexpr auto kRoleNames = names_for<Role>("viewer", "engineer", "admin");
template <>
inline constexpr auto kStoredNames<Role> = kRoleNames;

struct User {
  std::string name{};
  Role role = Role::viewer;
  // Argon2id, with its salt and costs.
  std::string password_hash{};
  Time added_at{};

  static auto fields(auto& self) {
    return std::tie(self.name, self.role, self.password_hash, self.added_at);
  }
};

using TokenHash = Hash<struct TokenTag>;

// Lets a script act as its user. The token itself is kept nowhere.
struct Token {
  std::string id{};
  TokenHash hash{};
  std::string user{};
  std::string label{};
  Time added_at{};

  static auto fields(auto& self) {
    return std::tie(self.id, self.hash, self.user, self.label, self.added_at);
  }
};

class UserTables : public Tables {
 public:
  using Tables::Tables;

  // Letter case does not matter in a name.
  std::optional<User> find(std::string_view name);
  std::vector<User> all();
  void save(const User& user);
  // With their tokens.
  void remove(const User& user);

  std::optional<User> owner_of(const TokenHash& hash);
  std::vector<Token> tokens();
  void add(const Token& token);
  // False if there is none.
  bool remove_token(std::string_view id);
};

}  // namespace redtag::hub
