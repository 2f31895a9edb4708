#pragma once

#include <functional>
#include <string>

#include "agent/config/config.hpp"
#include "platform/mqtt/mqtt_client.hpp"

namespace redtag {

// In the data folder. TLS reads certificates only from files.
constexpr std::string_view kRenewedCertificateFile = "renewed-certificate.pem";

// How an enrolled station connects, before it subscribes to anything. `begin_session` gives the
// last will of each connection.
MqttOptions broker_options(const Config& config, const Path& certificate,
                           std::function<std::string()> begin_session);

}  // namespace redtag
