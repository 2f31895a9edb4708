#pragma once

#include <optional>

#include "agent/protocol/parts.hpp"
#include "platform/clock.hpp"
#include "platform/files.hpp"

namespace redtag {

// Sends files over one link, a part at a time, each as large as the link carries in about half a
// second: no other message waits longer than that. The receiver alone knows how far a file has
// come, so all that is kept here may be lost at any time.
class PartSender {
 public:
  explicit PartSender(const Clock& clock) : clock_(&clock) {}

  // If `file` is not open, it can only ask whether the receiver has it. Throws Fault::refused for
  // one over kMaxTransferBytes.
  void begin(const Digest& hash, File file);
  // Forgets the part in flight and the link's speed, as on a new connection.
  void start_over();

  // Nothing while a receipt is awaited. Throws if the file cannot be read.
  std::optional<Part> next_part();
  // Returns whether this is the awaited receipt. Any other must be passed over.
  bool on_receipt(const Receipt& receipt);
  // Time that a part spends leaving over a slow link is not the receiver's silence.
  void keep_waiting() { waiting_since_ = clock_->uptime(); }
  // Gives up on a receipt that is overdue. Returns true if the part that was lost had bytes.
  bool expire();

  bool carrying_bytes() const { return flight_ && flight_->bytes > 0; }

 private:
  static constexpr std::size_t kFirstPartBytes = std::size_t{8} * 1024;
  static constexpr Milliseconds kLeastPatience{2000};

  struct Flight {
    std::uint64_t round;
    std::size_t bytes;
    Milliseconds sent_at;
  };

  void learn_speed(const Flight& flight, Milliseconds took);

  const Clock* clock_;
  Digest hash_{};
  File file_;
  std::uint64_t size_ = 0;
  // Unset until the receiver has said.
  std::optional<std::uint64_t> held_;
  std::optional<Flight> flight_;

  std::size_t part_bytes_ = kFirstPartBytes;
  // The quickest answer so far, which is the link's distance and not its speed.
  Milliseconds round_trip_ = Milliseconds::max();
  Milliseconds patience_ = kLeastPatience;
  Milliseconds waiting_since_{};
};

}  // namespace redtag
