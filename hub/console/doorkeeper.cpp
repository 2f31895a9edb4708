#include "hub/console/doorkeeper.hpp"

#include "hub/trust/users.hpp"
#include "platform/http/tcp_socket.hpp"
#include "platform/log.hpp"

namespace redtag::hub {
namespace {

[[noreturn]] void refuse_stranger(const std::string& message) {
  throw Refusal(401, "unauthenticated", message, "WWW-Authenticate: Bearer\r\n");
}

HttpResponse describe_user(const User& user, const SignIn* session) {
  return json_response([&](JsonWriter& json) {
    json.text("name", user.name).text("role", kRoleNames.of(user.role));
    if (session != nullptr) json.text("csrf_token", session->csrf_token);
  });
}

}  // namespace

Doorkeeper::Doorkeeper(Hub& hub, const Site& site)
    : hub_(hub),
      site_(site),
      cookie_name_(
          fmt::format("{}redtag-{}=", site.has_tls() ? "__Host-" : "", port_of(site.socket()))),
      sessions_(hub.clock),
      limit_(hub.clock) {}

void Doorkeeper::check_origin(const HttpRequest& request) const {
  if (!site_.answers_to(header_of(request, "host"))) {
    throw Refusal(421, "host", "the Host header must be loopback, or a name in the certificate");
  }
  if (request.method == "GET") return;
  const std::string_view sender = header_of(request, "sec-fetch-site");
  if (!sender.empty() && sender != "same-origin") {
    throw Refusal(403, "csrf", "another site may not change anything here");
  }
  // No form can send this type, and another site's script would have to ask first.
  const std::string_view type = header_of(request, "content-type");
  if (request.method == "POST" &&
      lower_case(trimmed(type.substr(0, type.find(';')))) != "application/json") {
    throw Refusal(415, "content_type", "the Content-Type must be application/json");
  }
}

User Doorkeeper::identify(const HttpRequest& request) {
  constexpr std::string_view kScheme = "bearer ";
  if (const std::string_view given = header_of(request, "authorization");
      lower_case(given).starts_with(kScheme)) {
    auto user = user_with_token(hub_, trimmed(given.substr(kScheme.size())));
    if (!user) refuse_stranger("the token is not known");
    return std::move(*user);
  }

  const SignIn* session = sessions_.find(cookie_in(request));
  if (session == nullptr) refuse_stranger("sign in, or give a token");
  // Another process may have removed the user, or changed their role or password.
  auto user = hub_.database.users.find(session->user.name);
  if (!user || user->password_hash != session->user.password_hash) refuse_stranger("sign in again");
  if (request.method != "GET" &&
      sha256({header_of(request, "x-csrf-token")}) != sha256({session->csrf_token})) {
    throw Refusal(403, "csrf", "the X-CSRF-Token header is missing or wrong; load the page again");
  }
  return std::move(*user);
}

void Doorkeeper::count_attempt(std::string_view name) {
  if (const auto wait = limit_.attempt(name).count(); wait > 0) {
    throw Refusal(429, "rate", fmt::format("too many attempts; try again in {} s", wait),
                  fmt::format("Retry-After: {}\r\n", wait));
  }
}

HttpResponse Doorkeeper::sign_in(const User& user) {
  limit_.succeeded(user.name);
  log(LogLevel::info, "console.signed_in", user.name);
  const SignIn& session = sessions_.start(user);
  HttpResponse response = describe_user(user, &session);
  response.headers = cookie_header(session.cookie, "");
  return response;
}

HttpResponse Doorkeeper::who_is(const HttpRequest& request) {
  return describe_user(identify(request), sessions_.find(cookie_in(request)));
}

HttpResponse Doorkeeper::sign_out(const HttpRequest& request) {
  identify(request);
  sessions_.end(cookie_in(request));
  HttpResponse response = json_response([](JsonWriter&) {});
  response.headers = cookie_header("", "; Max-Age=0");
  return response;
}

std::string_view Doorkeeper::cookie_in(const HttpRequest& request) const {
  for (std::string_view rest = header_of(request, "cookie"); !rest.empty();) {
    const std::size_t end = std::min(rest.find(';'), rest.size());
    const std::string_view cookie = trimmed(rest.substr(0, end));
    if (cookie.starts_with(cookie_name_)) return cookie.substr(cookie_name_.size());
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return {};
}

std::string Doorkeeper::cookie_header(std::string_view value, std::string_view attributes) const {
  return fmt::format("Set-Cookie: {}{}; Path=/; HttpOnly; SameSite=Strict{}{}\r\n", cookie_name_,
                     value, site_.has_tls() ? "; Secure" : "", attributes);
}

}  // namespace redtag::hub
