#include "agent/link/page_uplink.hpp"

#include <algorithm>

namespace redtag {
namespace {

constexpr std::size_t kPagesPerLook = 256;
constexpr Milliseconds kBetweenLooks{1000};
constexpr Milliseconds kWhileAwaiting{250};
constexpr Milliseconds kFirstPause{5000};
constexpr Milliseconds kLongestPause = std::chrono::hours(1);
// So many failures have one cause, such as a full disk at the hub, and all pages then pause.
constexpr std::size_t kMostSetAside = 1024;
constexpr Milliseconds kPauseOfAll = std::chrono::minutes(5);
constexpr Milliseconds kRollPatience{5000};
constexpr Milliseconds kBetweenRollCalls = std::chrono::hours(1);

}  // namespace

PageUplink::PageUplink(const Station& station, Outbox& outbox, PrivateKey key)
    : station_(station),
      outbox_(outbox),
      key_(std::move(key)),
      pages_(station.config().data),
      sender_(station.clock()) {}

void PageUplink::start_over() {
  sender_.start_over();
  roll_.reset();
  next_roll_call_ = next_look_ = {};
}

void PageUplink::on_receipt(const Receipt& receipt) {
  const bool carried_bytes = sender_.carrying_bytes();
  if (!begun_ || !sender_.on_receipt(receipt)) return;
  if (carried_bytes) outbox_.on_ack();
  if (!receipt.problem.empty()) return set_aside("the hub does not take it: " + receipt.problem);
  if (!receipt.whole) return;
  try {
    pages_.mark_acked(queue_.back());
  } catch (const std::exception& failure) {
    return set_aside(failure.what());
  }
  set_aside_.erase(queue_.back());
  finish_page();
}

void PageUplink::on_roll(const Roll& lacking) {
  if (!roll_ || lacking.round != roll_->round) return;
  for (const PageHash& page : lacking.pages) pages_.mark_waiting(page);
  roll_.reset();
}

std::optional<Milliseconds> PageUplink::pump() {
  if (leaving_) sender_.keep_waiting();
  // What is leaving is usually a status, which is soon gone.
  if (outbox_.sending()) return kWhileAwaiting / 10;
  leaving_ = false;
  if (sender_.expire()) outbox_.on_silence();
  if (sender_.carrying_bytes() || call_roll()) return kWhileAwaiting;
  if (queue_.empty()) {
    if (now() < next_look_) return next_look_ - now();
    look_for_pages();
  }
  if (queue_.empty()) return std::nullopt;
  try {
    send_part();
  } catch (const std::exception& failure) {
    set_aside(failure.what());
    return Milliseconds{};
  }
  return kWhileAwaiting;
}

bool PageUplink::call_roll() {
  if (now() >= next_roll_call_) {
    next_roll_call_ = now() + kBetweenRollCalls;
    uncalled_ = pages_.acked();
  }
  if (roll_) {
    if (now() < repeat_roll_at_) return true;
    outbox_.on_silence();
  } else {
    if (uncalled_.empty()) return false;
    roll_ = {random_round()};
    for (; !uncalled_.empty() && roll_->pages.size() < Roll::kMaxPages; uncalled_.pop_back()) {
      roll_->pages.push_back(uncalled_.back());
    }
    if (uncalled_.empty()) uncalled_.shrink_to_fit();
  }
  outbox_.send(Channel::page, roll_->sign(station_.config().station_id, key_));
  repeat_roll_at_ = now() + kRollPatience;
  return true;
}

void PageUplink::look_for_pages() {
  std::map<PageHash, SetAside> still_here;
  for (const StoredPage& page : pages_.waiting(kPagesPerLook + set_aside_.size())) {
    const auto aside = set_aside_.find(page.hash);
    if (aside == set_aside_.end() || now() >= aside->second.until) queue_.push_back(page.hash);
    if (aside != set_aside_.end()) still_here.insert(set_aside_.extract(aside));
  }
  set_aside_ = std::move(still_here);
  if (queue_.empty()) next_look_ = now() + kBetweenLooks;
}

void PageUplink::send_part() {
  if (!begun_) begin(queue_.back());
  if (const auto part = sender_.next_part()) {
    outbox_.send(Channel::page, part->sign(station_.config().station_id, key_));
    leaving_ = true;
  }
}

void PageUplink::begin(const PageHash& page) {
  std::optional<File> image = pages_.open(page);
  if (!image || !image->is_regular()) fail(Fault::not_found, "its file is missing");
  const Path path = image->name();
  sender_.begin(page.digest, std::move(*image));
  // Reading it through holds up intake, so that is done only to spare the link a second failure.
  if (set_aside_.contains(page) && sha256_of_file(path) != page.digest) {
    fail(Fault::damaged, "its file is damaged: it does not have that hash");
  }
  begun_ = true;
}

void PageUplink::finish_page() {
  queue_.pop_back();
  begun_ = false;
  // An open file would keep its room on the disk after it is freed.
  sender_.begin({}, {});
}

void PageUplink::set_aside(std::string_view reason) {
  const PageHash page = queue_.back();
  finish_page();
  SetAside& aside = set_aside_[page];
  aside.reason = fmt::format("page {} is set aside: {}", page.hex(), reason);
  aside.pause = std::clamp(4 * aside.pause, kFirstPause, kLongestPause);
  aside.until = now() + aside.pause;
  log(LogLevel::warning, "page.set_aside", aside.reason);
  if (set_aside_.size() <= kMostSetAside) return;
  set_aside_.erase(std::next(set_aside_.begin()), set_aside_.end());
  queue_.clear();
  next_look_ = now() + kPauseOfAll;
}

std::string PageUplink::problem() const {
  return set_aside_.empty() ? "" : set_aside_.begin()->second.reason;
}

}  // namespace redtag
