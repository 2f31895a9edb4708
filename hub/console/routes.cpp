#include "hub/console/routes.hpp"

#include "platform/log.hpp"

namespace redtag::hub {
namespace {

constexpr std::string_view kJsonType = "application/json";

// What stands in `path` for the braces in `pattern`, which is empty if that has none.
std::optional<std::string_view> id_in(std::string_view path, std::string_view pattern) {
  const std::size_t open = pattern.find('{');
  if (open == std::string_view::npos) {
    return path == pattern ? std::optional(std::string_view()) : std::nullopt;
  }
  if (!path.starts_with(pattern.substr(0, open))) return std::nullopt;
  const std::size_t end = std::min(path.find('/', open), path.size());
  if (end == open || path.substr(end) != pattern.substr(pattern.find('}') + 1)) return std::nullopt;
  return path.substr(open, end - open);
}

const std::vector<Route>& all_routes() {
  static const std::vector<Route> kRoutes = [] {
    std::vector<Route> routes = query_routes();
    for (Route& route : decision_routes()) routes.push_back(std::move(route));
    return routes;
  }();
  return kRoutes;
}

}  // namespace

std::string Call::parameter(std::string_view name) const {
  const auto found = query.find(name);
  return found == query.end() ? "" : found->second;
}

std::uint64_t Call::number(std::string_view name) const {
  if (parameter(name).empty()) return 0;
  const auto parsed = parse_unsigned(parameter(name));
  if (!parsed) fail(Fault::usage, "{} must be a whole number", name);
  return *parsed;
}

std::uint64_t Call::id_number() const {
  const auto parsed = parse_unsigned(id);
  if (!parsed) fail(Fault::not_found, "\"{}\" is not a number", shortened(id, 80));
  return *parsed;
}

std::string Call::reason(bool needed) const {
  std::string text = body["reason"].text_or();
  if (needed && trimmed(text).empty()) fail(Fault::usage, "give a reason");
  return text;
}

const Route& route_for(const HttpRequest& request, Call& call) {
  std::string allowed;
  for (const Route& route : all_routes()) {
    const auto id = id_in(request.path, route.path);
    if (!id) continue;
    allowed += fmt::format("{}{}", allowed.empty() ? "" : ", ", route.method);
    if (route.method != request.method) continue;
    for (const auto& [name, value] : request.query) {
      if (std::ranges::count(route.parameters, name) == 0) {
        fail(Fault::usage, "{} takes no parameter \"{}\"", route.path, shortened(name, 80));
      }
    }
    call.id = *id;
    call.query = request.query;
    return route;
  }
  if (allowed.empty()) fail(Fault::not_found, "there is no {}", shortened(request.path, 200));
  throw Refusal(405, "method", "the method must be " + allowed, "Allow: " + allowed + "\r\n");
}

HttpResponse json_response(const Fill& members, int status) {
  return {.status = status, .content_type = kJsonType, .body = json_object(members) + '\n'};
}

HttpResponse list_response(std::string_view key, const std::function<void(const Rows&)>& list) {
  return json_response([&](JsonWriter& json) {
    json.array(key);
    list([&](const Fill& fill) {
      fill(json.object());
      json.end_object();
    });
    json.end_array();
  });
}

HttpResponse failure_response(const std::exception& failure) {
  if (const auto* refusal = dynamic_cast<const Refusal*>(&failure)) {
    HttpResponse response = json_response(
        [&](JsonWriter& json) { json.text("error", refusal->what()).text("code", refusal->code); },
        refusal->status);
    response.headers = refusal->headers;
    return response;
  }
  HttpResponse response = error_response(failure);
  response.content_type = kJsonType;
  if (response.status >= 500) log(LogLevel::error, "console.failed", failure.what());
  return response;
}

std::string_view header_of(const HttpRequest& request, std::string_view name) {
  const auto found = request.headers.find(name);
  return found == request.headers.end() ? std::string_view() : found->second;
}

}  // namespace redtag::hub
