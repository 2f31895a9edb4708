#pragma once

#include <deque>
#include <map>

#include "hub/core/hub.hpp"

namespace redtag::hub {

// A browser that has signed in.
struct SignIn {
  std::string cookie;
  // Every change must bring this too, which another site's page cannot know.
  std::string csrf_token;
  // As they were then.
  User user;
  Milliseconds ends{};
};

// Kept in memory, so a restart signs everyone out. For one thread.
class Sessions {
 public:
  static constexpr Milliseconds kLifetime = std::chrono::hours(12);
  static constexpr std::size_t kMostForAUser = 20;

  explicit Sessions(const Clock& clock) : clock_(clock) {}

  const SignIn& start(const User& user);
  // Null if it is not known or has run out.
  const SignIn* find(std::string_view cookie) const;
  void end(std::string_view cookie);

 private:
  const Clock& clock_;
  // By the cookie's hash, so that the time of a look-up says nothing of the cookie.
  std::map<TokenHash, SignIn> sessions_;
};

// Limits guesses at one name's password, whether or not there is such a user. For one thread.
class SignInLimit {
 public:
  static constexpr std::size_t kAttempts = 5;
  static constexpr Milliseconds kPeriod = std::chrono::minutes(1);

  explicit SignInLimit(const Clock& clock) : clock_(clock) {}

  // Counts an attempt and returns zero, or says how long until one is allowed.
  std::chrono::seconds attempt(std::string_view name);
  void succeeded(std::string_view name);

 private:
  struct Attempt {
    std::string name;
    Milliseconds at;
  };

  const Clock& clock_;
  // Oldest first. Each has cost a hash, which bounds how many fit in the period.
  std::deque<Attempt> attempts_;
};

}  // namespace redtag::hub
