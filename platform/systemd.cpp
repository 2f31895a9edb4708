#include "platform/systemd.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <system_error>

#include "platform/error.hpp"
#include "platform/log.hpp"

namespace redtag {
namespace {

std::string take_variable(const char* name) {
  const char* found = std::getenv(name);
  std::string value = found != nullptr ? found : "";
  unsetenv(name);
  return value;
}

}  // namespace

ServiceManager::ServiceManager() : address_(take_variable("NOTIFY_SOCKET")) {
  const auto microseconds = parse_unsigned(take_variable("WATCHDOG_USEC"));
  const std::string watched = take_variable("WATCHDOG_PID");
  if (address_.empty()) return;
  if (address_.front() == '@') address_.front() = '\0';
  socket_ = File(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), "systemd's socket");
  if (!socket_) fail_system("cannot make a socket", errno);
  if (microseconds > 0U && (watched.empty() || watched == std::to_string(getpid()))) {
    watchdog_ = Milliseconds(microseconds.value_or(0) / 1000);
  }
}

void ServiceManager::notify(std::string_view state) const {
  if (!socket_) return;
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  const std::size_t length = address_.copy(std::data(address.sun_path), sizeof address.sun_path);
  if (sendto(socket_.descriptor(), state.data(), state.size(), MSG_NOSIGNAL | MSG_DONTWAIT,
             reinterpret_cast<const sockaddr*>(&address),
             static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + length)) < 0) {
    log(LogLevel::warning, "systemd.unreachable", std::generic_category().message(errno));
  }
}

}  // namespace redtag
