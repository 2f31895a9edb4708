#pragma once

#include <cstddef>
#include <string_view>

#include "agent/link/transport.hpp"
#include "platform/clock.hpp"

namespace redtag {

// Publishes messages in pieces that get through. A broker may state its limit, refuse what is over
// it, or drop that without a word, so the size is learned from all three.
class Outbox {
 public:
  Outbox(Transport& transport, const Clock& clock) : transport_(transport), clock_(clock) {}

  void send(Channel channel, std::string_view message, bool retain = false);
  bool sending() const { return transport_.sending(); }

  void on_connected(std::size_t max_payload);
  void on_too_large();
  // A batch got no ack, or one did.
  void on_silence();
  void on_ack();

 private:
  static constexpr std::size_t kLargestPiece = std::size_t{192} * 1024;

  Transport& transport_;
  const Clock& clock_;
  // What the broker is known to take at most, and what is being tried.
  std::size_t limit_ = kLargestPiece;
  std::size_t piece_ = kLargestPiece;
  unsigned silences_ = 0;
  Milliseconds next_growth_{};
};

}  // namespace redtag
