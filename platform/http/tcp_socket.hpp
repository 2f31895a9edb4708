#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "platform/files.hpp"

namespace redtag {

struct Endpoint {
  // A name or an address, without the brackets of IPv6.
  std::string host;
  std::optional<std::uint16_t> port{};

  // "HOST", "HOST:PORT" or "[IPV6]:PORT". Nothing if it is none of these.
  static std::optional<Endpoint> parse(std::string_view text);
  std::string text() const;
  // By its spelling alone, since whoever owns a name decides what it resolves to.
  bool is_loopback() const;
};

// Port 0 is any free one. Nothing if the port is taken. It works before the network has given the
// machine that address.
std::optional<File> listen_on_tcp(const Endpoint& endpoint);
std::uint16_t port_of(const File& socket);

}  // namespace redtag
