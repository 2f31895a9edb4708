#include "tests/support/relay.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <list>
#include <string>
#include <vector>

#include "tests/support/ports.hpp"

namespace redtag::testing {
namespace {

using Steady = std::chrono::steady_clock;

constexpr std::size_t kChunk = 65536;
constexpr int kTickMs = 5;
constexpr std::size_t kThrottledChunksPerSecond = 20;

File without_delay(File socket) {
  const int on = 1;
  setsockopt(socket.descriptor(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return socket;
}

}  // namespace

// One direction of a connection.
struct Relay::Flow {
  std::string unsent{};
  Steady::time_point next_read{};
  bool closed = false;

  bool wants_input() const { return !closed && unsent.empty() && Steady::now() >= next_read; }
};

struct Relay::Pair {
  File client;
  File target;
  Flow up{};
  Flow down{};
  bool dead = false;
};

Relay::Relay(std::uint16_t target_port)
    : target_port_(target_port), port_(free_port()), listener_(listen_on_loopback(port_)) {
  fcntl(listener_.descriptor(), F_SETFL, O_NONBLOCK);
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Relay::cut() {
  cut_ = true;
  cut_.wait(true);
}

void Relay::run(const std::stop_token& stop) {
  std::list<Pair> pairs;
  while (!stop.stop_requested()) {
    std::vector<pollfd> sockets{{listener_.descriptor(), POLLIN, 0}};
    for (const Pair& pair : pairs) {
      if (pair.up.wants_input()) sockets.push_back({pair.client.descriptor(), POLLIN, 0});
      if (pair.down.wants_input()) sockets.push_back({pair.target.descriptor(), POLLIN, 0});
    }
    poll(sockets.data(), sockets.size(), kTickMs);

    if (cut_) {
      pairs.clear();
      cut_ = false;
      cut_.notify_all();
    }
    if (File client{accept4(listener_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC), "a client"}) {
      ++accepted_;
      Pair& pair = pairs.emplace_back(
          Pair{without_delay(std::move(client)), without_delay(connect_to_loopback(target_port_))});
      pair.down.closed = !pair.target;
    }
    pairs.remove_if([&](Pair& pair) { return !pump(pair); });
  }
}

bool Relay::pump(Pair& pair) {
  pair.dead = pair.dead || black_hole_;
  bytes_to_target_ += pump(pair.up, pair.client, pair.target, pair.dead);
  pump(pair.down, pair.target, pair.client, pair.dead);
  return pair.dead ? !(pair.up.closed && pair.down.closed) : !(pair.up.closed || pair.down.closed);
}

// Returns how many bytes it passed on.
std::size_t Relay::pump(Flow& flow, const File& from, const File& to, bool dead) const {
  if (flow.wants_input()) {
    const std::size_t rate = bytes_per_second_;
    flow.unsent.resize(rate == 0 ? kChunk : std::min(kChunk, rate / kThrottledChunksPerSecond + 1));
    const ssize_t size =
        recv(from.descriptor(), flow.unsent.data(), flow.unsent.size(), MSG_DONTWAIT);
    flow.closed = size == 0 || (size < 0 && errno != EAGAIN);
    flow.unsent.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    if (rate != 0) {
      flow.next_read = Steady::now() + std::chrono::microseconds(std::uint64_t{flow.unsent.size()} *
                                                                 1'000'000 / rate);
    }
  }
  if (dead) flow.unsent.clear();
  if (flow.unsent.empty()) return 0;
  const ssize_t result =
      send(to.descriptor(), flow.unsent.data(), flow.unsent.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  flow.closed = result < 0 && errno != EAGAIN;
  const auto sent = static_cast<std::size_t>(std::max<ssize_t>(result, 0));
  flow.unsent.erase(0, sent);
  return sent;
}

}  // namespace redtag::testing
