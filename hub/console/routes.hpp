#pragma once

#include "hub/core/hub.hpp"
#include "platform/http/http_server.hpp"

// The API, as a table (docs/openapi.yaml).
namespace redtag::hub {

// A failure for which HTTP has a status and Fault has none.
class Refusal : public std::runtime_error {
 public:
  Refusal(int http_status, std::string_view stable_code, const std::string& message,
          std::string header_lines = {})
      : std::runtime_error(message),
        status(http_status),
        code(stable_code),
        headers(std::move(header_lines)) {}

  int status;
  std::string_view code;
  std::string headers;
};

// A request that has passed every guard.
struct Call {
  User user{};
  // What stood for the braces in the route's path.
  std::string id{};
  HttpRequest::Strings query{};
  Json body{};

  // Empty when it was not given.
  std::string parameter(std::string_view name) const;
  // Zero when it was not given.
  std::uint64_t number(std::string_view name) const;
  std::uint64_t id_number() const;
  // Throws Fault::usage if it is needed and blank.
  std::string reason(bool needed = true) const;
};

// Which thread does the work, so that neither a long job nor a password holds up a page.
enum class Lane { quick, long_jobs, passwords };

struct Route {
  std::string_view method;
  std::string_view path;
  Role role;
  HttpResponse (*answer)(Hub&, const Call&);
  // Any other is refused, because a mistyped filter would give a wrong answer.
  std::vector<std::string_view> parameters{};
  Lane lane = Lane::quick;
};

std::vector<Route> query_routes();
std::vector<Route> decision_routes();

// The route for a request, with its `id` and `query` put in `call`. Throws if there is none.
const Route& route_for(const HttpRequest& request, Call& call);

// The pages and their scripts, which anyone may fetch.
std::optional<HttpResponse> asset_at(std::string_view path);

HttpResponse json_response(const Fill& members, int status = 200);
// An object whose member `key` is an array of what `list` gives.
HttpResponse list_response(std::string_view key, const std::function<void(const Rows&)>& list);
HttpResponse failure_response(const std::exception& failure);
// Empty when the request has none.
std::string_view header_of(const HttpRequest& request, std::string_view name);

}  // namespace redtag::hub
