#include "hub/trust/broker_config.hpp"

#include <unistd.h>

#include "agent/protocol/topics.hpp"
#include "hub/database/station_tables.hpp"

namespace redtag::hub {
namespace {

constexpr std::array kFromStations{Channel::journal, Channel::status, Channel::result,
                                   Channel::page};
constexpr std::array kFromHub{Channel::ack, Channel::command};

std::string acl_lines(std::string_view rule, std::string_view station,
                      std::span<const Channel> channels) {
  std::string lines;
  for (const Channel channel : channels) {
    lines += fmt::format("{} {}\n", rule, topic_of(station, channel));
  }
  return lines;
}

}  // namespace

std::string mosquitto_config(const Folder& folder, const std::string& host, std::uint16_t port) {
  const bool loopback = host == "localhost" || host == "127.0.0.1" || host == "::1";
  // Started by root, Mosquitto would become another user, who cannot read the key.
  return fmt::format(
      "# Written by `redtag-hub init`. Run it with `mosquitto -c`.\n"
      "{}"
      "set_tcp_nodelay true\n"
      "allow_anonymous false\n"
      "acl_file {}\n"
      "# Senders retry until the receiver itself answers, so the broker need keep nothing.\n"
      "persistence false\n"
      "max_queued_messages 20000\n"
      "max_queued_bytes 67108864\n"
      "max_packet_size {}\n"
      "\n"
      "listener {}{}\n"
      "cafile {}\n"
      "certfile {}\n"
      "keyfile {}\n"
      "require_certificate true\n"
      "use_identity_as_username true\n",
      geteuid() == 0 ? "user root\n" : "", folder.broker_acl().string(), std::size_t{4} << 20U,
      port, loopback ? " " + host : "", folder.certificate("ca").string(),
      folder.certificate("broker").string(), folder.key("broker").string());
}

std::string mosquitto_acl(std::span<const std::string> revoked) {
  std::string acl = "# Written by `redtag-hub`, and again at each `revoke`.\n";
  acl += "# A user is the common name of a certificate. A station has only its own topics.\n";
  acl +=
      acl_lines("pattern write", "%u", kFromStations) + acl_lines("pattern read", "%u", kFromHub);
  acl += fmt::format("\n# No station can be enrolled under this name.\nuser {}\n", kHubName);
  acl += acl_lines("topic read", "+", kFromStations) + acl_lines("topic write", "+", kFromHub);
  for (const std::string& station : revoked)
    acl += fmt::format("\nuser {}\ntopic deny #\n", station);
  return acl;
}

}  // namespace redtag::hub
