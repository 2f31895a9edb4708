#include "platform/http/listen_address.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <cerrno>
#include <memory>
#include <string>

#include "platform/error.hpp"

namespace redtag {
namespace {

using AddressInfo = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

AddressInfo parse_listen_address(std::string_view address) {
  const std::size_t colon = address.rfind(':');
  std::string host(address.substr(0, colon));
  const std::string port(colon == std::string_view::npos ? "" : address.substr(colon + 1));
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);

  addrinfo wanted{};
  wanted.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  wanted.ai_family = bracketed ? AF_INET6 : AF_INET;
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  const std::uint64_t number = parse_unsigned(port).value_or(0);
  if (number == 0 || number > 65535 ||
      getaddrinfo(host.c_str(), port.c_str(), &wanted, &found) != 0) {
    fail(Fault::usage, "must be an IP address and a port, such as 127.0.0.1:9464 or [::]:9464");
  }
  return {found, freeaddrinfo};
}

}  // namespace

void check_listen_address(std::string_view address) { parse_listen_address(address); }

File listen_on_address(std::string_view address) {
  const AddressInfo info = parse_listen_address(address);
  File socket(::socket(info->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0), std::string(address));
  const int on = 1;
  if (!socket || setsockopt(socket.descriptor(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      setsockopt(socket.descriptor(), IPPROTO_IP, IP_FREEBIND, &on, sizeof on) != 0 ||
      bind(socket.descriptor(), info->ai_addr, info->ai_addrlen) != 0 ||
      listen(socket.descriptor(), SOMAXCONN) != 0) {
    const int cause = errno;
    fail_system(fmt::format("cannot listen on {}", address), cause);
  }
  return socket;
}

}  // namespace redtag
