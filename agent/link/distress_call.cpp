#include "agent/link/distress_call.hpp"

#include "agent/link/broker_options.hpp"
#include "agent/protocol/topics.hpp"
#include "agent/station/credentials.hpp"

namespace redtag {
namespace {

Path last_certificate_used(const Config& config) {
  const Path renewed = config.data / kRenewedCertificateFile;
  const bool usable =
      exists(renewed) && outlasts_configured(Certificate::from_file(renewed), config);
  return usable ? renewed : config.mqtt->certificate;
}

}  // namespace

DistressCall::DistressCall(EventLoop& loop, const Config& config, std::string report)
    : config_(config),
      key_(station_key(config)),
      status_{.heartbeat_seconds = static_cast<std::uint64_t>(config.mqtt->heartbeat.count()),
              .report = std::move(report)},
      timer_(loop),
      client_(
          broker_options(config, last_certificate_used(config), [this] { return begin_session(); }),
          [&loop](Callback work) { loop.post(std::move(work)); },
          {.on_connected = [this](std::size_t) { beat(); },
           .on_disconnected =
               [](const std::string& reason) {
                 log(LogLevel::warning, "link.disconnected", reason);
               }}) {}

std::string DistressCall::begin_session() {
  status_.session = to_hex(random_bytes(8));
  return Status{.session = status_.session, .online = false}.sign(config_.station_id, key_);
}

void DistressCall::beat() {
  ++status_.beat;
  client_.publish(topic_of(config_.station_id, Channel::status),
                  status_.sign(config_.station_id, key_), true);
  timer_.after(config_.mqtt->heartbeat, [this] { beat(); });
}

}  // namespace redtag
