#pragma once

#include <deque>
#include <optional>

#include "agent/link/outbox.hpp"
#include "agent/protocol/messages.hpp"
#include "agent/station/station.hpp"

namespace redtag {

// Sends what follows the hub's last ack. The journal is the queue, so all that is kept here may be
// lost at any time.
class Uplink {
 public:
  Uplink(Station& station, Outbox& outbox, PrivateKey key);

  // Forgets what is in flight, as on a new connection.
  void start_over();
  // `ack` is signed by a trusted key.
  void on_ack(const Ack& ack);
  // The hub has a gap that ends there.
  void on_lack(const Position& end);
  // Sends what there is room for, resends what is overdue, and stores the last ack. Returns how
  // soon it needs to be called again even if nothing happens, if it does.
  std::optional<Milliseconds> pump();
  void store_ack();

  // After `pump`: whether the hub has acked the whole journal.
  bool caught_up() const { return flights_.empty(); }
  // How long batches have gone unanswered, if longer than they should.
  std::optional<Milliseconds> unanswered_for() const;

 private:
  struct Flight {
    Sequence end;
    std::size_t bytes;
    Milliseconds sent_at;
  };

  void adopt_stored_ack(Desk& desk);
  void send_batches(Desk& desk);
  void land(Sequence end);
  void resend_if_overdue();
  Milliseconds now() const { return station_.clock().uptime(); }

  Station& station_;
  Outbox& outbox_;
  PrivateKey key_;

  // Acks come faster than is good for the flash, so the store lags a little behind.
  Position acked_;
  Position stored_;
  Milliseconds next_store_{};

  Sequence sent_{};
  std::uint64_t round_;
  std::deque<Flight> flights_;
  std::size_t bytes_in_flight_ = 0;
  // As many bytes as the link carries in about a second, so that a status waits no longer.
  std::size_t window_;
  Milliseconds patience_;
  Milliseconds waiting_since_{};
  // The oldest batch in flight may not have reached the broker yet.
  bool leaving_ = false;
  std::optional<Milliseconds> unanswered_since_;
};

}  // namespace redtag
