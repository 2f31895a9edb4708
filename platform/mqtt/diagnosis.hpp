#pragma once

#include <stop_token>
#include <string>

#include "platform/mqtt/mqtt_client.hpp"

namespace redtag {

// Why an attempt to connect failed. Paho says the same of a dead broker, a wrong host name and a
// refused certificate, so this makes a connection of its own and watches the handshake. It sends no
// MQTT. Blocks for a few seconds at most, besides the name lookup.
std::string diagnose_connection(const MqttOptions& options, const BrokerUrl& broker,
                                const std::stop_token& stop);

}  // namespace redtag
