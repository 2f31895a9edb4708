#include "hub/console/console.hpp"

#include "hub/console/doorkeeper.hpp"
#include "hub/console/worker.hpp"
#include "hub/trust/users.hpp"
#include "platform/log.hpp"

namespace redtag::hub {
namespace {

using Exchange = std::shared_ptr<HttpExchange>;

constexpr std::string_view kSessionPath = "/api/v1/session";
constexpr std::size_t kMaxSignInBytes = std::size_t{8} * 1024;
// A record of the largest size, with room for its escapes.
constexpr std::size_t kMaxBodyBytes = 4 * kMaxRecordBytes;
constexpr std::size_t kMaxBodyValues = 10'000;

// Only our own page may load anything, and Trusted Types forbid it to turn text into markup.
constexpr std::string_view kPagePolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";
constexpr std::string_view kDataPolicy = "default-src 'none'; frame-ancestors 'none'; sandbox";

void send(const Exchange& exchange, HttpResponse response) {
  response.headers += fmt::format(
      "Content-Security-Policy: {}\r\nX-Content-Type-Options: nosniff\r\n"
      "Cross-Origin-Resource-Policy: same-origin\r\nReferrer-Policy: no-referrer\r\n"
      "Cache-Control: no-store\r\n",
      exchange->request().path == "/" ? kPagePolicy : kDataPolicy);
  exchange->respond(std::move(response));
}

template <typename Work>
HttpResponse or_failure(Work work) {
  try {
    return work();
  } catch (const std::exception& failure) {
    return failure_response(failure);
  }
}

template <typename Work>
void refuse_on_failure(const Exchange& exchange, Work work) {
  try {
    work();
  } catch (const std::exception& failure) {
    send(exchange, failure_response(failure));
  }
}

void with_json_body(const Exchange& exchange, std::size_t limit,
                    const std::function<void(const Json&)>& then) {
  exchange->read_all(limit, [exchange, then](const std::string& text) {
    refuse_on_failure(exchange, [&] {
      if (!is_utf8(text)) fail(Fault::usage, "the body must be UTF-8");
      const Json body = Json::parse(text.empty() ? "{}" : text, Fault::usage, kMaxBodyValues);
      if (!body.is_object()) fail(Fault::usage, "the body must be a JSON object");
      then(body);
    });
  });
}

}  // namespace

class Console::Server {
 public:
  Server(const Folder& folder, const Clock& clock, const ConsoleOptions& options)
      : site_(folder, options),
        hub_(folder.root, clock),
        doorkeeper_(hub_, site_),
        long_jobs_(hub_, loop_),
        passwords_(hub_, loop_),
        http_(
            loop_, site_.socket(),
            [this](const Exchange& exchange) {
              refuse_on_failure(exchange, [&] { serve(exchange); });
            },
            site_.ciphers()) {}

  const std::string& url() const { return site_.url(); }

 private:
  void serve(const Exchange& exchange) {
    const HttpRequest& request = exchange->request();
    doorkeeper_.check_origin(request);
    if (request.path == kSessionPath) return serve_session(exchange);
    if (auto asset = request.method == "GET" ? asset_at(request.path) : std::nullopt) {
      return send(exchange, std::move(*asset));
    }

    Call call{doorkeeper_.identify(request)};
    const Route* route = &route_for(request, call);
    if (call.user.role < route->role) {
      throw Refusal(
          403, "role",
          fmt::format("this needs the role {}, and {} is {} only", kRoleNames.of(route->role),
                      call.user.name, kRoleNames.of(call.user.role)));
    }
    with_json_body(exchange, kMaxBodyBytes, [this, exchange, route, call](const Json& body) {
      answer(exchange, *route, {call.user, call.id, call.query, body});
    });
  }

  void answer(const Exchange& exchange, const Route& route, const Call& call) {
    if (route.lane == Lane::quick) return send(exchange, route.answer(hub_, call));
    Worker& worker = route.lane == Lane::passwords ? passwords_ : long_jobs_;
    worker.start([exchange, work = route.answer, call](Hub& hub) -> Callback {
      return [exchange, response = or_failure([&] { return work(hub, call); })] {
        send(exchange, response);
      };
    });
  }

  void serve_session(const Exchange& exchange) {
    const HttpRequest& request = exchange->request();
    if (request.method == "GET") return send(exchange, doorkeeper_.who_is(request));
    if (request.method == "DELETE") return send(exchange, doorkeeper_.sign_out(request));
    if (request.method != "POST") {
      throw Refusal(405, "method", "the method must be GET, POST, DELETE",
                    "Allow: GET, POST, DELETE\r\n");
    }
    with_json_body(exchange, kMaxSignInBytes, [this, exchange](const Json& body) {
      body.allow_only({"name", "password"});
      sign_in(exchange, std::string(trimmed(body["name"].text())), body["password"].text());
    });
  }

  void sign_in(const Exchange& exchange, const std::string& name, const std::string& password) {
    passwords_.require_room();
    doorkeeper_.count_attempt(name);
    passwords_.start([this, exchange, name, password](Hub& hub) -> Callback {
      std::optional<User> user;
      const HttpResponse refusal = or_failure([&] {
        user = user_with_password(hub, name, password);
        return failure_response(Refusal(401, "unauthenticated", "the name or password is wrong"));
      });
      // Without the name, which is often a password typed in the wrong box.
      if (!user) log(LogLevel::warning, "console.sign_in_failed", "wrong name or password");
      return [this, exchange, user, refusal] {
        send(exchange, user ? doorkeeper_.sign_in(*user) : refusal);
      };
    });
  }

  Site site_;
  Hub hub_;
  Doorkeeper doorkeeper_;
  EventLoop loop_;
  Worker long_jobs_;
  Worker passwords_;
  HttpServer http_;
  LoopThread thread_{loop_};
};

Console::Console(const Folder& folder, const Clock& clock, const ConsoleOptions& options)
    : server_(std::make_unique<Server>(folder, clock, options)) {}

Console::~Console() = default;

const std::string& Console::url() const { return server_->url(); }

}  // namespace redtag::hub
