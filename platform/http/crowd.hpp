#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "platform/loop/event_loop.hpp"

// Not for use outside this folder.
namespace redtag {

class HttpConnection;

// The connections of one server, and the memory that they share. Once that is used up, only small
// requests and the largest one go on. The rest wait in the kernel's buffers, and lose nothing.
class Crowd {
 public:
  // What any connection may hold, whatever the others do.
  static constexpr std::size_t kOwnBytes = std::size_t{8} * 1024;

  explicit Crowd(EventLoop& loop) : tick_(loop) {}
  Crowd(const Crowd&) = delete;
  Crowd& operator=(const Crowd&) = delete;
  ~Crowd();

  void admit(const std::shared_ptr<HttpConnection>& connection);

  bool out_of_memory() const;
  // How many more bytes it may take in now.
  std::size_t allowance(const HttpConnection& connection) const;
  void retry_soon(Callback retry);

 private:
  std::shared_ptr<HttpConnection> largest() const;
  void tick();

  std::vector<std::weak_ptr<HttpConnection>> connections_;
  std::vector<Callback> waiting_;
  Timer tick_;
};

}  // namespace redtag
