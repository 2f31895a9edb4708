#include "agent/link/beacon.hpp"

#include "agent/operations/steps.hpp"
#include "agent/protocol/messages.hpp"

namespace redtag {
namespace {

constexpr Milliseconds kBetweenCounts{1000};

}  // namespace

std::string Beacon::begin_session() {
  session_ = to_hex(random_bytes(8));
  repeat();
  return Status{.session = session_, .online = false}.sign(station_.config().station_id, key_);
}

Milliseconds Beacon::pump(const PublicKey& newest_command_key) {
  const Config& config = station_.config();
  const Milliseconds now = station_.clock().uptime();
  Milliseconds due = told_at_ + config.mqtt->heartbeat;
  station_.read([&](Desk& desk) {
    const Tally& tally = desk.tally();
    const Position acked = desk.store.acked().position;
    const std::pair progress{tally.sequence, acked.sequence};
    const std::string state = json_object([&](JsonWriter& json) {
      report_state(json, station_, desk);
      json.text("journal", tally.journal).number("last_command", tally.last_command);
    });
    if (progress != told_progress_) due = told_at_ + kBetweenCounts;
    if (state == told_state_ && now < due) return;

    const Status status{
        .session = session_,
        .beat = ++beat_,
        .heartbeat_seconds = static_cast<std::uint64_t>(config.mqtt->heartbeat.count()),
        .origin = tally.origin,
        .journal = tally.journal,
        .head = desk.store.journal().head(),
        .acked = acked,
        .last_command = tally.last_command,
        .command_key = newest_command_key.id(),
        .report = json_object([&](JsonWriter& json) { report_status(json, station_, desk); })};
    outbox_.send(Channel::status, status.sign(config.station_id, key_), true);
    told_state_ = state;
    told_progress_ = progress;
    told_at_ = now;
    due = now + config.mqtt->heartbeat;
  });
  return due - now;
}

}  // namespace redtag
