#pragma once

#include <memory>
#include <optional>
#include <string>

#include "agent/station/station.hpp"
#include "platform/http/http_server.hpp"

namespace redtag {

// GET /metrics, for the socket and for the TCP listener of `metrics.listen`, which serves nothing
// else. A port that is taken never stops the station: `status` says so, and it is tried again.
class Metrics {
 public:
  Metrics(EventLoop& loop, Station& station);

  void serve(const std::shared_ptr<HttpExchange>& exchange);
  // Moves the listener if the configured address has changed.
  void listen();

 private:
  bool seek_oldest_open(Desk& desk, std::optional<Moment>& found);

  EventLoop& loop_;
  Station& station_;
  // Every entry up to this one is closed. None reopens, so each is passed over only once.
  Sequence closed_until_{};
  std::string address_;
  std::optional<HttpServer> server_;
  std::string problem_;
  Timer retry_;
};

}  // namespace redtag
