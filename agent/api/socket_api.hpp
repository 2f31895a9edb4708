#pragma once

#include <memory>

#include "agent/intake/commit_queue.hpp"
#include "platform/http/http_server.hpp"

namespace redtag {

// The operations over HTTP on the station's Unix socket (docs/api.md).
class SocketApi {
 public:
  SocketApi(EventLoop& loop, Station& station, CommitQueue& commits, HttpServer::Handler metrics);
  SocketApi(const SocketApi&) = delete;
  SocketApi& operator=(const SocketApi&) = delete;
  ~SocketApi();

 private:
  using Exchange = std::shared_ptr<HttpExchange>;

  void route(const Exchange& exchange);
  void serve_operation(const Exchange& exchange, std::string_view name, const std::string& body);
  void serve_handed_step(const Exchange& exchange, const std::string& body);
  void serve_handed_records(const Exchange& exchange, std::string body);

  Station& station_;
  CommitQueue& commits_;
  HttpServer::Handler metrics_;
  Path socket_;
  HttpServer server_;
};

}  // namespace redtag
