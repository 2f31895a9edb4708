#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace redtag {

struct BrokerUrl {
  bool tls = true;
  std::string host;  // an IPv6 address has no brackets here
  std::uint16_t port = 0;

  // "host:port".
  std::string address() const;
};

// Takes ssl:// and mqtts://, and plain tcp:// and mqtt:// to loopback only. Anything else is
// Fault::usage. It judges the text alone and looks no name up.
BrokerUrl check_broker_url(std::string_view url);

}  // namespace redtag
