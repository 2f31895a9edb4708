#pragma once

#include "hub/console/routes.hpp"
#include "hub/console/sessions.hpp"
#include "hub/console/site.hpp"

namespace redtag::hub {

// Decides who a request is from. All of its checks throw a Refusal. For one thread.
class Doorkeeper {
 public:
  Doorkeeper(Hub& hub, const Site& site);

  // For every request: that it is meant for us, and that no other site's page made it.
  void check_origin(const HttpRequest& request) const;
  // Whoever has the token, or the session and, for a change, its CSRF token.
  User identify(const HttpRequest& request);

  // Comes before the password is looked at.
  void count_attempt(std::string_view name);
  HttpResponse sign_in(const User& user);
  HttpResponse who_is(const HttpRequest& request);
  HttpResponse sign_out(const HttpRequest& request);

 private:
  std::string_view cookie_in(const HttpRequest& request) const;
  std::string cookie_header(std::string_view value, std::string_view attributes) const;

  Hub& hub_;
  const Site& site_;
  // Browsers share cookies among a host's ports, so each hub has a name of its own.
  std::string cookie_name_;
  Sessions sessions_;
  SignInLimit limit_;
};

}  // namespace redtag::hub
