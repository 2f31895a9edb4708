#include "agent/link/uplink.hpp"

#include <algorithm>

#include "agent/station/acks.hpp"

namespace redtag {
namespace {

constexpr std::size_t kFirstWindow = std::size_t{16} * 1024;
constexpr std::size_t kLargestWindow = std::size_t{640} * 1024;
constexpr std::size_t kBatchesPerWindow = 4;
constexpr std::size_t kMaxFlights = 16;
// An ack sooner than the first widens the window, and one later than the second narrows it.
constexpr Milliseconds kPromptAck{500};
constexpr Milliseconds kSlowAck{1500};
constexpr Milliseconds kLeastPatience{2000};
constexpr Milliseconds kMostPatience{20'000};
constexpr Milliseconds kBetweenStores{250};

}  // namespace

// Clones share the ack topic, so each starts from a round of its own.
Uplink::Uplink(Station& station, Outbox& outbox, PrivateKey key)
    : station_(station),
      outbox_(outbox),
      key_(std::move(key)),
      round_(read_big_endian(random_bytes(4)) + 1),
      window_(kFirstWindow),
      patience_(kLeastPatience) {}

void Uplink::start_over() {
  ++round_;
  sent_ = acked_.sequence;
  flights_.clear();
  bytes_in_flight_ = 0;
  window_ = kFirstWindow;
}

// A resync, or an ack from a file, moves the stored position from outside.
void Uplink::adopt_stored_ack(Desk& desk) {
  const Position stored = desk.store.acked().position;
  if (stored == stored_) return;
  acked_ = stored_ = stored;
  start_over();
}

void Uplink::on_ack(const Ack& ack) {
  // Each batch behind a lost one asks for the same rewind. Round 0 answers a status.
  if (ack.rewind && ack.round != round_ && ack.round != 0) return;
  bool forked = false;
  bool nothing_to_resend = false;
  station_.read([&](Desk& desk) {
    adopt_stored_ack(desk);
    acked_ = position_after(desk, acked_, ack);
    forked = ack.forked == desk.tally().journal;
    nothing_to_resend =
        ack.rewind && ack.held != acked_ && acked_.sequence == desk.tally().sequence;
  });
  if (forked) {
    station_.write([&](Desk& desk) { heed_fork(desk, ack); });
  } else if (nothing_to_resend) {
    // The hub learns of a gap only from the block that follows it.
    station_.write([](Desk& desk) { start_journal(desk, "the hub lacks history that is freed"); });
  }

  if (ack.rewind || (!flights_.empty() && flights_.front().end <= acked_.sequence)) {
    unanswered_since_.reset();
    waiting_since_ = now();
    outbox_.on_ack();
  }
  if (ack.rewind) {
    // Nothing more may be freed on the strength of the old ack.
    store_ack();
    start_over();
  } else if (ack.round == 0 && unanswered_since_) {
    // The hub is back, and has missed what is in flight.
    patience_ = kLeastPatience;
    start_over();
  }
  land(acked_.sequence);
}

// It is enough to move the stored position, as a resync does.
void Uplink::on_lack(const Position& end) {
  if (end.sequence > stored_.sequence) return;
  station_.write([&](Desk& desk) {
    const auto block = desk.store.journal().block_with(end.sequence);
    if (block && block->end() == end) {
      desk.store.set_acked({desk.store.anchor().position(), desk.now});
    }
  });
}

void Uplink::land(Sequence end) {
  sent_ = std::max(sent_, end);
  for (; !flights_.empty() && flights_.front().end <= end; flights_.pop_front()) {
    const Flight& flight = flights_.front();
    const Milliseconds took = now() - flight.sent_at;
    const bool window_was_the_limit = 2 * bytes_in_flight_ >= window_;
    if (took < kPromptAck && window_was_the_limit) {
      window_ = std::min(window_ + flight.bytes, kLargestWindow);
    } else if (took > kSlowAck) {
      window_ = std::max(window_ / 2, kFirstWindow / 4);
    }
    patience_ = std::clamp(3 * took, kLeastPatience, kMostPatience);
    bytes_in_flight_ -= flight.bytes;
  }
}

void Uplink::resend_if_overdue() {
  // Time spent on a slow link is not the hub's silence.
  if (flights_.empty() || leaving_) waiting_since_ = now();
  leaving_ = leaving_ && outbox_.sending();
  if (now() - waiting_since_ < patience_) return;
  if (!unanswered_since_) unanswered_since_ = waiting_since_;
  patience_ = std::min(patience_ + patience_ / 2, kMostPatience);
  waiting_since_ = now();
  outbox_.on_silence();
  start_over();
}

void Uplink::send_batches(Desk& desk) {
  const Tally& tally = desk.tally();
  while (sent_ < tally.sequence && bytes_in_flight_ < window_ && flights_.size() < kMaxFlights) {
    Batch batch{.origin = tally.origin,
                .journal = tally.journal,
                .round = round_,
                .anchor = sent_ == desk.store.anchor().tally.sequence};
    if (const auto loss = desk.store.journal().loss_with(sent_ + 1)) {
      // An ack for what follows a loss would stand for all before it, so that must be there first.
      if (acked_.sequence < loss->after.sequence) return;
      sent_ = loss->until.sequence;
      batch.anchor = true;
    }
    std::string blocks;
    for (bool room = true; room;) {
      const Block block = desk.store.journal().needed_block(sent_ + 1);
      blocks += block.bytes();
      sent_ = block.last();
      room = sent_ < tally.sequence && blocks.size() < window_ / kBatchesPerWindow &&
             !desk.store.journal().loss_with(sent_ + 1);
      if (!room) batch.end = block.end();
    }
    outbox_.send(Channel::journal, batch.sign(station_.config().station_id, key_, blocks));
    flights_.push_back({sent_, blocks.size(), now()});
    bytes_in_flight_ += blocks.size();
    // Later batches do not put off the deadline of the first.
    leaving_ = leaving_ || flights_.size() == 1;
  }
}

std::optional<Milliseconds> Uplink::pump() {
  resend_if_overdue();
  station_.read([&](Desk& desk) {
    adopt_stored_ack(desk);
    send_batches(desk);
  });
  if (now() >= next_store_) store_ack();
  if (flights_.empty() && acked_ == stored_) return std::nullopt;
  return kBetweenStores / 4;
}

void Uplink::store_ack() {
  if (acked_ == stored_) return;
  next_store_ = now() + kBetweenStores;
  station_.write([&](Desk& desk) {
    adopt_stored_ack(desk);
    desk.store.set_acked({acked_, desk.now});
  });
  stored_ = acked_;
}

std::optional<Milliseconds> Uplink::unanswered_for() const {
  return unanswered_since_ ? std::optional(now() - *unanswered_since_) : std::nullopt;
}

}  // namespace redtag
