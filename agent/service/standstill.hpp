#pragma once

#include <optional>
#include <string>

#include "agent/interlock/hooks.hpp"
#include "agent/link/distress_call.hpp"
#include "platform/http/http_server.hpp"
#include "platform/systemd.hpp"

namespace redtag {

// The agent while its store is damaged. It keeps the scanner stopped, and says why on the socket,
// in the metrics and to the hub. It neither opens nor locks the store, so `redtag salvage` can run
// beside it, and it stops the loop once the store is worth another try.
class Standstill {
 public:
  // `store_version` is that of the file in which the damage was found.
  Standstill(EventLoop& loop, const Config& config, const ServiceManager& manager,
             std::string cause, std::string store_version);
  Standstill(const Standstill&) = delete;
  Standstill& operator=(const Standstill&) = delete;
  ~Standstill();

 private:
  void look();
  void answer(const std::shared_ptr<HttpExchange>& exchange, bool only_metrics) const;
  bool worth_another_try() const;

  EventLoop& loop_;
  const Config& config_;
  const ServiceManager& manager_;
  std::string cause_;
  std::string store_version_;
  // A full disk may have had no room for the note.
  bool noted_;
  std::string report_;
  Hooks hooks_;
  std::optional<HttpServer> socket_;
  std::optional<HttpServer> metrics_;
  std::optional<DistressCall> call_;
  Timer timer_;
};

}  // namespace redtag
