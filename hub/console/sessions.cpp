#include "hub/console/sessions.hpp"

namespace redtag::hub {

const SignIn& Sessions::start(const User& user) {
  const Milliseconds now = clock_.uptime();
  std::vector<Milliseconds> ends;
  for (const auto& [hash, session] : sessions_) {
    if (session.user.name == user.name) ends.push_back(session.ends);
  }
  const Milliseconds crowded_out = ends.size() < kMostForAUser ? now : std::ranges::min(ends);
  std::erase_if(sessions_, [&](const auto& each) {
    const SignIn& session = each.second;
    return session.ends <= now || (session.user.name == user.name && session.ends <= crowded_out);
  });

  const SignIn session{to_hex(random_bytes(32)), to_hex(random_bytes(32)), user, now + kLifetime};
  return sessions_.emplace(TokenHash{sha256({session.cookie})}, session).first->second;
}

const SignIn* Sessions::find(std::string_view cookie) const {
  const auto found = sessions_.find({sha256({cookie})});
  if (found == sessions_.end() || found->second.ends <= clock_.uptime()) return nullptr;
  return &found->second;
}

void Sessions::end(std::string_view cookie) { sessions_.erase({sha256({cookie})}); }

std::chrono::seconds SignInLimit::attempt(std::string_view name) {
  const Milliseconds now = clock_.uptime();
  while (!attempts_.empty() && attempts_.front().at + kPeriod <= now) attempts_.pop_front();
  std::string folded = lower_case(name);
  if (std::cmp_greater_equal(std::ranges::count(attempts_, folded, &Attempt::name), kAttempts)) {
    const Milliseconds oldest = std::ranges::find(attempts_, folded, &Attempt::name)->at;
    return std::chrono::ceil<std::chrono::seconds>(oldest + kPeriod - now);
  }
  attempts_.push_back({std::move(folded), now});
  return {};
}

void SignInLimit::succeeded(std::string_view name) {
  std::erase_if(attempts_, [folded = lower_case(name)](const Attempt& attempt) {
    return attempt.name == folded;
  });
}

}  // namespace redtag::hub
