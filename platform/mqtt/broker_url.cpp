#include "platform/mqtt/broker_url.hpp"

#include <arpa/inet.h>

#include "platform/error.hpp"
#include "platform/text.hpp"

namespace redtag {
namespace {

constexpr std::uint16_t kPlainPort = 1883;
constexpr std::uint16_t kTlsPort = 8883;

bool is_loopback(const std::string& host) {
  in_addr v4{};
  in6_addr v6{};
  if (inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24U == IN_LOOPBACKNET;
  if (inet_pton(AF_INET6, host.c_str(), &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
  return host == "localhost";
}

// Takes the host off the front of `rest`. Empty if there is none.
std::string take_host(std::string_view& rest) {
  const bool bracketed = rest.starts_with('[');
  if (bracketed) rest.remove_prefix(1);
  const std::string_view letters =
      bracketed ? "0123456789abcdef:." : "0123456789abcdefghijklmnopqrstuvwxyz.-_";
  std::string host(rest.substr(0, rest.find_first_not_of(letters)));
  rest.remove_prefix(host.size());
  if (!bracketed) return host;
  if (!rest.starts_with(']')) return {};
  rest.remove_prefix(1);
  return host;
}

}  // namespace

std::string BrokerUrl::address() const {
  if (host.find(':') != std::string::npos) return fmt::format("[{}]:{}", host, port);
  return fmt::format("{}:{}", host, port);
}

BrokerUrl check_broker_url(std::string_view url) {
  const auto refuse = [&](std::string_view complaint) {
    // What stands before an @ may be a password.
    const std::string_view shown = url.substr(url.rfind('@') + 1);
    fail(Fault::usage, "the broker URL \"{}\" {}", printable(shortened(shown, 200)), complaint);
  };
  if (url.find('@') != std::string_view::npos) {
    refuse("must not hold a user or password: the certificate says who is connecting");
  }

  const std::string text = lower_case(url);
  std::string_view rest = text;
  BrokerUrl broker;
  broker.tls = rest.starts_with("ssl://") || rest.starts_with("mqtts://");
  if (!broker.tls && !rest.starts_with("tcp://") && !rest.starts_with("mqtt://")) {
    refuse("must start with mqtts:// or ssl://");
  }
  rest.remove_prefix(rest.find("://") + 3);
  if (rest.ends_with('/')) rest.remove_suffix(1);

  broker.host = take_host(rest);
  if (broker.host.empty() || !(rest.empty() || rest.starts_with(':'))) {
    refuse("must look like mqtts://host:port");
  }
  broker.port = broker.tls ? kTlsPort : kPlainPort;
  if (!rest.empty()) {
    const std::uint64_t port = parse_unsigned(rest.substr(1)).value_or(0);
    if (port == 0 || port > UINT16_MAX) refuse("must end in a port from 1 to 65535");
    broker.port = static_cast<std::uint16_t>(port);
  }
  if (!broker.tls && !is_loopback(broker.host)) {
    refuse("is not encrypted, which is allowed only to loopback; use mqtts://");
  }
  return broker;
}

}  // namespace redtag
