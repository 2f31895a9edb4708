#pragma once

#include "hub/core/hub.hpp"

// The people who use the console. Each change is noted in the trail. A function that takes a
// password spends 64 MB and a tenth of a second on it, and holds no lock meanwhile.
namespace redtag::hub {

constexpr std::size_t kMaxUserNameBytes = 64;

// Throws Fault::usage.
Role role_named(std::string_view name);
std::string generate_password();

void add_user(Hub& hub, std::string_view name, Role role, std::string_view password,
              const Signature& signature);
// These two end the user's sessions. Removing also ends their tokens.
void set_password(Hub& hub, std::string_view name, std::string_view password,
                  const Signature& signature);
void remove_user(Hub& hub, std::string_view name, const Signature& signature);
void set_role(Hub& hub, std::string_view name, Role role, const Signature& signature);
void list_users(Hub& hub, const Rows& rows);

// It takes as long for a name that is not known.
std::optional<User> user_with_password(Hub& hub, std::string_view name, std::string_view password);

// Returns the token, which cannot be shown again.
std::string add_token(Hub& hub, std::string_view user, std::string_view label,
                      const Signature& signature);
void remove_token(Hub& hub, std::string_view id, const Signature& signature);
void list_tokens(Hub& hub, const Rows& rows);
std::optional<User> user_with_token(Hub& hub, std::string_view token);

}  // namespace redtag::hub
