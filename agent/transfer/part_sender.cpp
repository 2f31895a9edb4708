#include "agent/transfer/part_sender.hpp"

#include <algorithm>

namespace redtag {
namespace {

constexpr std::size_t kLeastPartBytes = 1024;
constexpr Milliseconds kTimePerPart{500};
constexpr Milliseconds kMostPatience{20'000};

}  // namespace

void PartSender::begin(const Digest& hash, File file) {
  hash_ = hash;
  file_ = std::move(file);
  size_ = file_ ? file_.size() : 0;
  held_.reset();
  flight_.reset();
  if (size_ > kMaxTransferBytes) {
    fail(Fault::refused, "it is larger than {} MiB", kMaxTransferBytes >> 20U);
  }
}

void PartSender::start_over() {
  held_.reset();
  flight_.reset();
  part_bytes_ = kFirstPartBytes;
  round_trip_ = Milliseconds::max();
  patience_ = kLeastPatience;
}

std::optional<Part> PartSender::next_part() {
  if (flight_) return std::nullopt;
  Part part{.file = hash_, .size = size_, .round = random_round()};
  if (held_) {
    if (*held_ >= size_) fail(Fault::refused, "the receiver has every byte, and does not take it");
    part.offset = *held_;
    const auto wanted = std::min<std::uint64_t>(part_bytes_, size_ - part.offset);
    file_.seek(part.offset);
    part.bytes = file_.read(static_cast<std::size_t>(wanted));
    if (part.bytes.size() < wanted) fail(Fault::refused, "it shrank while it was being sent");
  }
  keep_waiting();
  flight_ = {part.round, part.bytes.size(), waiting_since_};
  return part;
}

bool PartSender::on_receipt(const Receipt& receipt) {
  if (!flight_ || receipt.round != flight_->round || receipt.file != hash_) return false;
  learn_speed(*flight_, clock_->uptime() - flight_->sent_at);
  flight_.reset();
  held_ = receipt.held;
  return true;
}

void PartSender::learn_speed(const Flight& flight, Milliseconds took) {
  patience_ = std::clamp(3 * took, kLeastPatience, kMostPatience);
  round_trip_ = std::min(round_trip_, took);
  if (flight.bytes == 0) return;
  const Milliseconds in_transit = took - round_trip_;
  if (in_transit > kTimePerPart) {
    const std::uint64_t fitting = static_cast<std::uint64_t>(kTimePerPart.count()) * flight.bytes /
                                  static_cast<std::uint64_t>(in_transit.count());
    part_bytes_ = std::max(static_cast<std::size_t>(fitting), kLeastPartBytes);
  } else if (in_transit < kTimePerPart / 2 && flight.bytes == part_bytes_) {
    part_bytes_ = std::min(2 * part_bytes_, kMaxPartBytes);
  }
}

bool PartSender::expire() {
  if (!flight_ || clock_->uptime() - waiting_since_ < patience_) return false;
  const bool had_bytes = carrying_bytes();
  if (had_bytes) part_bytes_ = std::max(part_bytes_ / 4, kLeastPartBytes);
  patience_ = std::min(patience_ + patience_ / 2, kMostPatience);
  held_.reset();
  flight_.reset();
  return had_bytes;
}

}  // namespace redtag
