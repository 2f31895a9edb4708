#include "platform/http/crowd.hpp"

#include <algorithm>

#include "platform/http/http_connection.hpp"

namespace redtag {
namespace {

// Past this, the one that has been quiet longest is closed, so slow clients cannot lock others out.
constexpr std::size_t kMaxConnections = 128;
constexpr std::size_t kSharedBytes = std::size_t{2} << 20U;
// Counted in ticks and not by the clock, so that no client is blamed for a slow commit.
constexpr Milliseconds kTick{20};
constexpr unsigned kTicksOfPatience = 250;

}  // namespace

Crowd::~Crowd() {
  for (const auto& weak : connections_) {
    if (const auto connection = weak.lock()) connection->close();
  }
}

void Crowd::admit(const std::shared_ptr<HttpConnection>& connection) {
  std::erase_if(connections_, [](const auto& weak) { return weak.expired(); });
  if (connections_.size() == kMaxConnections) {
    const auto quietest = std::ranges::min_element(
        connections_, {}, [](const auto& weak) { return weak.lock()->last_active(); });
    quietest->lock()->close();
    connections_.erase(quietest);
  }
  connections_.push_back(connection);
}

bool Crowd::out_of_memory() const {
  std::size_t held = 0;
  for (const auto& weak : connections_) {
    if (const auto connection = weak.lock()) held += connection->bytes_held();
  }
  return held > kSharedBytes;
}

std::shared_ptr<HttpConnection> Crowd::largest() const {
  std::shared_ptr<HttpConnection> found;
  for (const auto& weak : connections_) {
    const auto each = weak.lock();
    if (each && (!found || each->bytes_held() > found->bytes_held())) found = each;
  }
  return found;
}

std::size_t Crowd::allowance(const HttpConnection& connection) const {
  if (!out_of_memory() || largest().get() == &connection) return SIZE_MAX;
  return kOwnBytes - std::min(connection.bytes_held(), kOwnBytes);
}

void Crowd::retry_soon(Callback retry) {
  waiting_.push_back(std::move(retry));
  if (!tick_.pending()) tick_.after(kTick, [this] { tick(); });
}

void Crowd::tick() {
  const auto first = largest();
  if (first && first->count_delay() > kTicksOfPatience) first->turn_away();
  for (const Callback& retry : std::exchange(waiting_, {})) retry();
}

}  // namespace redtag
