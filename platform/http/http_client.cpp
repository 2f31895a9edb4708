#include "platform/http/http_client.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "platform/http/message_parser.hpp"

namespace redtag {
namespace {

// Unlike write, send can decline to raise SIGPIPE.
void send_all(const File& socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket.descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) fail_system("cannot write to " + socket.name(), errno);
    if (sent > 0) bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
}

}  // namespace

HttpAnswer http_post(const File& socket, std::string_view target, std::string_view body) {
  // In one piece, so that the server wakes once.
  send_all(socket,
           fmt::format("POST {} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{}",
                       target, body.size(), body));

  MessageParser<false> answer;
  std::string input;
  for (std::array<char, 16384> chunk{}; !answer.is_done(); answer.consume(input)) {
    const std::size_t size = socket.read_some(chunk);
    if (size == 0) fail(Fault::system, "{} closed before it answered", socket.name());
    input.append(chunk.data(), size);
  }
  return {answer.status, std::move(answer.body)};
}

}  // namespace redtag
