#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/clock.hpp"

// A message too large for the broker travels as "piece <id> <index> <count>\n<bytes>", from index
// 0, on its own topic. Pieces are not signed; the message that they make is.
namespace redtag {

// Fits a broker that takes packets of 1 KB, on the longest topic.
constexpr std::size_t kMinPieceBytes = 256;

// Payloads of at most `piece_size` bytes: the message itself if it fits. The same message and size
// give the same pieces, so sending it again fills in what the broker dropped the first time.
std::vector<std::string> cut_into_pieces(std::string_view message, std::size_t piece_size);

// Puts messages together again from pieces that may be repeated, reordered or lost.
class Reassembler {
 public:
  // A message whose pieces have stopped coming for this long is forgotten.
  static constexpr Milliseconds kStaleAfter{600'000};
  static constexpr std::size_t kMaxUnfinished = 64;

  // It holds little more than one message of the largest size; the stalest make way.
  explicit Reassembler(std::size_t max_message_bytes) : max_message_bytes_(max_message_bytes) {}

  // Returns the message that `payload` is or completes. `uptime` is the clock's. Throws
  // Fault::malformed for a bad piece, and Fault::refused for a message over the limit.
  std::optional<std::string> add(std::string_view topic, std::string_view payload,
                                 Milliseconds uptime);
  void forget_stale(Milliseconds uptime);

  std::size_t bytes_held() const;

 private:
  struct Unfinished {
    std::string name;
    std::map<std::uint64_t, std::string> pieces{};
    std::size_t bytes = 0;
    Milliseconds last_piece{};
  };

  // Finds or starts it, and moves it to the back.
  Unfinished& touch(std::string name, Milliseconds uptime);
  void require_within_limit(std::uint64_t bytes) const;

  std::size_t max_message_bytes_;
  // The stalest first.
  std::list<Unfinished> unfinished_;
};

}  // namespace redtag
