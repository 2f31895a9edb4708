#include "tests/support/ports.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <cerrno>
#include <vector>

#include "platform/error.hpp"

namespace redtag::testing {
namespace {

struct Loopback {
  explicit Loopback(std::uint16_t port) {
    address.sin_family = AF_INET;
    address.sin_port = htons(port);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  }
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&address); }

  sockaddr_in address{};
  socklen_t size = sizeof address;
};

File tcp_socket() { return {socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "a socket"}; }

File bound_socket(std::uint16_t port) {
  File socket = tcp_socket();
  const int on = 1;
  setsockopt(socket.descriptor(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  Loopback local(port);
  if (bind(socket.descriptor(), local.get(), local.size) != 0) fail_system("bind", errno);
  return socket;
}

}  // namespace

std::uint16_t free_port() {
  // Linux picks no port that a socket is bound to, yet lets a server with SO_REUSEADDR listen on
  // it, as long as that socket does not.
  static std::vector<File> reservations;
  const File& socket = reservations.emplace_back(bound_socket(0));
  Loopback local(0);
  getsockname(socket.descriptor(), local.get(), &local.size);
  return ntohs(local.address.sin_port);
}

File listen_on_loopback(std::uint16_t port) {
  File socket = bound_socket(port);
  if (listen(socket.descriptor(), SOMAXCONN) != 0) fail_system("listen", errno);
  return socket;
}

File connect_to_loopback(std::uint16_t port) {
  File socket = tcp_socket();
  Loopback remote(port);
  if (connect(socket.descriptor(), remote.get(), remote.size) != 0) return {};
  return socket;
}

}  // namespace redtag::testing
