#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "platform/files.hpp"
#include "platform/http/cipher.hpp"
#include "platform/loop/event_loop.hpp"

namespace redtag {

struct HttpRequest {
  using Strings = std::map<std::string, std::string, std::less<>>;

  std::string method;
  std::string path;
  // Decoded.
  Strings query;
  // By lower-case name.
  Strings headers;
};

struct HttpResponse {
  int status = 200;
  std::string_view content_type = "application/x-ndjson";
  // Whole lines, each ending in CRLF.
  std::string headers{};
  std::string body{};
  // For a body of any length: asked for more whenever the client has taken the last, until it gives
  // nothing. If it throws, the connection is cut so that the client sees the body is not whole.
  std::function<std::optional<std::string>()> more{};
};

// One request on a connection, which lives for as long as someone holds this. If the client goes
// away, the callbacks are dropped without being called.
class HttpExchange {
 public:
  using OnBody = std::function<void(std::string_view bytes, bool last)>;

  virtual ~HttpExchange() = default;

  virtual const HttpRequest& request() const = 0;
  // Calls back once, with the next part of the body. `bytes_kept` is how much of the earlier parts
  // the caller still holds in memory; when the connections hold too much together, reading waits.
  virtual void read(std::size_t bytes_kept, OnBody on_body) = 0;
  // Calls back once, with all of it. A body over `limit` bytes is answered with 413 instead.
  void read_all(std::size_t limit, std::function<void(std::string body)> on_body);
  virtual void respond(HttpResponse response) = 0;

 private:
  std::string gathered_;
};

// The response for a failure: its status and {"error": message, "code": fault}.
HttpResponse error_response(const std::exception& failure);
// 405, for a path that takes only the `allowed` methods.
HttpResponse wrong_method(std::string_view allowed);

// HTTP/1.1 on a listening socket. An exception from a handler or from a callback of `read` becomes
// the response.
class HttpServer {
 public:
  using Handler = std::function<void(const std::shared_ptr<HttpExchange>&)>;

  // With `make_cipher`, it is HTTPS.
  HttpServer(EventLoop& loop, const File& listening_socket, Handler handler,
             MakeCipher make_cipher = {});
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

 private:
  class Listener;
  std::shared_ptr<Listener> listener_;
};

}  // namespace redtag
