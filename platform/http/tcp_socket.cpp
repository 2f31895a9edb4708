#include "platform/http/tcp_socket.hpp"

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cerrno>
#include <memory>

#include "platform/error.hpp"

namespace redtag {

std::optional<Endpoint> Endpoint::parse(std::string_view text) {
  const bool bracketed = text.starts_with('[');
  const std::size_t end = bracketed ? text.find(']') : std::min(text.find(':'), text.size());
  if (end == std::string_view::npos) return std::nullopt;
  Endpoint endpoint{lower_case(bracketed ? text.substr(1, end - 1) : text.substr(0, end))};
  const std::string_view rest = text.substr(bracketed ? end + 1 : end);
  if (endpoint.host.empty()) return std::nullopt;
  if (rest.empty()) return endpoint;
  const auto port = parse_unsigned(rest.substr(1));
  if (rest.front() != ':' || !port || *port > UINT16_MAX) return std::nullopt;
  endpoint.port = static_cast<std::uint16_t>(*port);
  return endpoint;
}

std::string Endpoint::text() const {
  const std::string name = host.find(':') == std::string::npos ? host : "[" + host + "]";
  return port ? fmt::format("{}:{}", name, *port) : name;
}

bool Endpoint::is_loopback() const {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) {
    return ntohl(address.s_addr) >> 24U == IN_LOOPBACKNET;
  }
  return host == "localhost" || host == "::1";
}

std::optional<File> listen_on_tcp(const Endpoint& endpoint) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  const std::string port = std::to_string(endpoint.port.value_or(0));
  if (const int error = getaddrinfo(endpoint.host.c_str(), port.c_str(), &hints, &found)) {
    fail(Fault::usage, "cannot listen on {}: {}", endpoint.text(), gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> address(found, freeaddrinfo);

  File socket(::socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0), endpoint.text());
  const int descriptor = socket.descriptor();
  const int on = 1;
  // Accepted connections inherit TCP_NODELAY.
  if (socket && setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
      setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
      setsockopt(descriptor, IPPROTO_IP, IP_FREEBIND, &on, sizeof on) == 0 &&
      bind(descriptor, address->ai_addr, address->ai_addrlen) == 0 &&
      listen(descriptor, SOMAXCONN) == 0) {
    return socket;
  }
  const int error = errno;
  if (error == EADDRINUSE) return std::nullopt;
  fail_system("cannot listen on " + endpoint.text(), error);
}

std::uint16_t port_of(const File& socket) {
  // The port stands at the same place in an IPv4 address.
  sockaddr_in6 address{};
  socklen_t size = sizeof address;
  if (getsockname(socket.descriptor(), reinterpret_cast<sockaddr*>(&address), &size) != 0) {
    fail_system("cannot find the port of " + socket.name(), errno);
  }
  return ntohs(address.sin6_port);
}

}  // namespace redtag
