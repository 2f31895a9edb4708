#include "platform/http/unix_socket.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>

#include "platform/error.hpp"

namespace redtag {
namespace {

// Calls bind or connect, and returns its error number. An address holds 107 bytes, so a longer path
// is reached through a descriptor of its folder.
int with_address(int (*call)(int, const sockaddr*, socklen_t), const File& socket, Path path) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  File folder;
  if (path.native().size() >= sizeof address.sun_path) {
    folder = File::open(path.parent_path(), O_PATH | O_DIRECTORY);
    path = Path(fmt::format("/proc/self/fd/{}", folder.descriptor())) / path.filename();
  }
  path.native().copy(std::data(address.sun_path), sizeof address.sun_path - 1);
  const int result =
      call(socket.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
  return result == 0 ? 0 : errno;
}

File new_socket(const Path& path) {
  File socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), path);
  if (!socket) fail_system("cannot make a socket", errno);
  return socket;
}

}  // namespace

File listen_on_unix_socket(const Path& path) {
  File socket = new_socket(path);
  unlink(path.c_str());
  int error = with_address(bind, socket, path);
  // Nobody can connect before `listen`, so the mode is in place in time.
  if (error == 0 &&
      (chmod(path.c_str(), 0660) != 0 || listen(socket.descriptor(), SOMAXCONN) != 0)) {
    error = errno;
  }
  if (error != 0) fail_system(fmt::format("cannot listen on {}", path.native()), error);
  return socket;
}

std::optional<File> connect_to_unix_socket(const Path& path) {
  File socket = new_socket(path);
  const int error = with_address(connect, socket, path);
  if (error == ENOENT || error == ECONNREFUSED) return std::nullopt;
  if (error != 0) fail_system(fmt::format("cannot connect to {}", path.native()), error);
  return socket;
}

}  // namespace redtag
