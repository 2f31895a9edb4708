#include "agent/link/outbox.hpp"

#include <algorithm>

#include "agent/protocol/pieces.hpp"

namespace redtag {
namespace {

constexpr Milliseconds kBetweenGrowths = std::chrono::minutes(5);

}  // namespace

void Outbox::send(Channel channel, std::string_view message, bool retain) {
  // Only a whole message can be retained.
  if (retain && message.size() <= limit_) {
    transport_.publish(channel, std::string(message), true);
    if (message.size() <= piece_) return;
  }
  for (std::string& piece : cut_into_pieces(message, piece_)) {
    transport_.publish(channel, std::move(piece), false);
  }
}

void Outbox::on_connected(std::size_t max_payload) {
  limit_ = std::clamp(max_payload, kMinPieceBytes, kLargestPiece);
  piece_ = std::min(piece_, limit_);
}

void Outbox::on_too_large() { limit_ = piece_ = std::max(piece_ / 4, kMinPieceBytes); }

// The hub may just be away, so it takes two silences to blame the size, and the sizes go round.
void Outbox::on_silence() {
  if (++silences_ % 2 != 0) return;
  piece_ = piece_ == kMinPieceBytes ? limit_ : std::max(piece_ / 16, kMinPieceBytes);
}

void Outbox::on_ack() {
  silences_ = 0;
  if (piece_ == limit_ || clock_.uptime() < next_growth_) return;
  piece_ = limit_;
  next_growth_ = clock_.uptime() + kBetweenGrowths;
}

}  // namespace redtag
