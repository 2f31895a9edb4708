#include "hub/trust/users.hpp"

#include <sodium.h>

#include "hub/commands/trail.hpp"

namespace redtag::hub {
namespace {

constexpr std::size_t kLeastPasswordBytes = 12;
constexpr std::size_t kMostPasswordBytes = 1024;
constexpr std::size_t kMaxLabelBytes = 200;

void start_sodium() {
  if (sodium_init() < 0) fail(Fault::system, "libsodium cannot start");
}

std::string hash_password(std::string_view password) {
  if (password.size() < kLeastPasswordBytes || password.size() > kMostPasswordBytes) {
    fail(Fault::usage, "a password must have {} to {} characters", kLeastPasswordBytes,
         kMostPasswordBytes);
  }
  start_sodium();
  std::array<char, crypto_pwhash_STRBYTES> hash{};
  if (crypto_pwhash_str(hash.data(), password.data(), password.size(),
                        crypto_pwhash_OPSLIMIT_INTERACTIVE,
                        crypto_pwhash_MEMLIMIT_INTERACTIVE) != 0) {
    fail(Fault::system, "there is not enough memory to hash a password");
  }
  return hash.data();
}

User user_named(Hub& hub, std::string_view name) {
  auto user = hub.database.users.find(name);
  if (!user) fail(Fault::not_found, "there is no user \"{}\"", shortened(name, 80));
  return std::move(*user);
}

void note_user(Trail& trail, std::string_view kind, const User& user, const Signature& signature) {
  trail.note(kind, signature, [&](JsonWriter& json) {
    json.text("user", user.name).text("role", kRoleNames.of(user.role));
  });
}

void change_user(Hub& hub, std::string_view name, std::string_view kind, const Signature& signature,
                 const std::function<void(User&)>& change) {
  Trail::write(hub, [&](Trail& trail) {
    User user = user_named(hub, name);
    change(user);
    hub.database.users.save(user);
    note_user(trail, kind, user, signature);
  });
}

}  // namespace

Role role_named(std::string_view name) {
  const auto role = kRoleNames.find(lower_case(name));
  if (!role) fail(Fault::usage, "the role must be viewer, engineer or admin");
  return *role;
}

std::string generate_password() { return to_hex(random_bytes(12)); }

void add_user(Hub& hub, std::string_view name, Role role, std::string_view password,
              const Signature& signature) {
  if (name.empty() || name.size() > kMaxUserNameBytes || trimmed(name) != name ||
      printable(name) != name) {
    fail(Fault::usage, "a name must be 1 to {} bytes of printable text, with no space around it",
         kMaxUserNameBytes);
  }
  const User user{std::string(name), role, hash_password(password), hub.clock.now()};
  Trail::write(hub, [&](Trail& trail) {
    if (const auto known = hub.database.users.find(name)) {
      fail(Fault::refused, "there is already a user \"{}\"", known->name);
    }
    hub.database.users.save(user);
    note_user(trail, "user_added", user, signature);
  });
}

void set_password(Hub& hub, std::string_view name, std::string_view password,
                  const Signature& signature) {
  const std::string hash = hash_password(password);
  change_user(hub, name, "password_changed", signature,
              [&](User& user) { user.password_hash = hash; });
}

void set_role(Hub& hub, std::string_view name, Role role, const Signature& signature) {
  change_user(hub, name, "role_changed", signature, [&](User& user) { user.role = role; });
}

void remove_user(Hub& hub, std::string_view name, const Signature& signature) {
  Trail::write(hub, [&](Trail& trail) {
    const User user = user_named(hub, name);
    hub.database.users.remove(user);
    note_user(trail, "user_removed", user, signature);
  });
}

void list_users(Hub& hub, const Rows& rows) {
  for (const User& user : hub.database.users.all()) {
    rows([&](JsonWriter& json) {
      json.text("name", user.name).text("role", kRoleNames.of(user.role));
      json.text("added_at", format_time(user.added_at));
    });
  }
}

std::optional<User> user_with_password(Hub& hub, std::string_view name, std::string_view password) {
  static const std::string kNobodys = hash_password(generate_password());
  auto user = hub.database.users.find(name);
  const std::string& hash = user ? user->password_hash : kNobodys;
  if (crypto_pwhash_str_verify(hash.c_str(), password.data(), password.size()) != 0) user.reset();
  return user;
}

std::string add_token(Hub& hub, std::string_view user, std::string_view label,
                      const Signature& signature) {
  if (label.size() > kMaxLabelBytes) {
    fail(Fault::usage, "a label may have at most {} bytes", kMaxLabelBytes);
  }
  const std::string id = to_hex(random_bytes(4));
  std::string secret = fmt::format("redtag_{}_{}", id, to_hex(random_bytes(24)));
  Trail::write(hub, [&](Trail& trail) {
    const Token token{
        id, {sha256({secret})}, user_named(hub, user).name, std::string(label), hub.clock.now()};
    hub.database.users.add(token);
    trail.note("token_added", signature, [&](JsonWriter& json) {
      json.text("user", token.user).text("token_id", id).text_if_any("label", label);
    });
  });
  return secret;
}

void remove_token(Hub& hub, std::string_view id, const Signature& signature) {
  Trail::write(hub, [&](Trail& trail) {
    if (!hub.database.users.remove_token(id)) {
      fail(Fault::not_found, "no token has that id; `token list` shows them");
    }
    trail.note("token_removed", signature, [&](JsonWriter& json) { json.text("token_id", id); });
  });
}

void list_tokens(Hub& hub, const Rows& rows) {
  for (const Token& token : hub.database.users.tokens()) {
    rows([&](JsonWriter& json) {
      json.text("token_id", token.id).text("user", token.user).text("label", token.label);
      json.text("added_at", format_time(token.added_at));
    });
  }
}

std::optional<User> user_with_token(Hub& hub, std::string_view token) {
  return hub.database.users.owner_of({sha256({token})});
}

}  // namespace redtag::hub
