#include "agent/link/broker_options.hpp"

#include <algorithm>

#include "agent/protocol/envelope.hpp"
#include "agent/protocol/topics.hpp"

namespace redtag {

MqttOptions broker_options(const Config& config, const Path& certificate,
                           std::function<std::string()> begin_session) {
  return {
      .url = config.mqtt->url,
      .ca = config.mqtt->ca,
      .certificate = certificate,
      .key = config.mqtt->key,
      .client_id_prefix = config.station_id,
      .last_will =
          [will = std::move(begin_session), status = topic_of(config.station_id, Channel::status)] {
            return MqttMessage{status, will(), true};
          },
      .keep_alive =
          std::clamp(config.mqtt->heartbeat / 2, std::chrono::seconds(3), std::chrono::seconds(60)),
      .max_incoming_bytes = kMaxTokenBytes};
}

}  // namespace redtag
