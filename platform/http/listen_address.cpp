#include "platform/http/listen_address.hpp"

#include <arpa/inet.h>

#include <cerrno>

#include "platform/error.hpp"
#include "platform/http/tcp_socket.hpp"

namespace redtag {
namespace {

Endpoint numeric_endpoint(std::string_view address) {
  const auto endpoint = Endpoint::parse(address);
  const int family = address.starts_with('[') ? AF_INET6 : AF_INET;
  in6_addr parsed{};
  if (!endpoint || endpoint->port.value_or(0) == 0 ||
      inet_pton(family, endpoint->host.c_str(), &parsed) != 1) {
    fail(Fault::usage, "must be an IP address and a port, such as 127.0.0.1:9464 or [::]:9464");
  }
  return *endpoint;
}

}  // namespace

void check_listen_address(std::string_view address) { numeric_endpoint(address); }

File listen_on_address(std::string_view address) {
  auto socket = listen_on_tcp(numeric_endpoint(address));
  if (!socket) fail_system(fmt::format("cannot listen on {}", address), EADDRINUSE);
  return std::move(*socket);
}

}  // namespace redtag
