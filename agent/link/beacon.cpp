#include "agent/link/beacon.hpp"

#include "agent/operations/steps.hpp"
#include "agent/protocol/messages.hpp"

namespace redtag {
namespace {

constexpr Milliseconds kBetweenCounts{1000};
// Bounds the search for open entries among closed ones.
constexpr std::size_t kEntriesSearched = 2000;

}  // namespace

std::string Beacon::begin_session() {
  session_ = to_hex(random_bytes(8));
  repeat();
  return Status{.session = session_, .online = false}.sign(station_.config().station_id, key_);
}

std::vector<std::string> Beacon::name_open_entries(Desk& desk) {
  std::vector<std::string> starts;
  const Milliseconds now = station_.clock().uptime();
  if (now < next_naming_ || desk.tally().counts.open_entries == 0 || station_.damaged()) {
    return starts;
  }
  next_naming_ = now + station_.config().mqtt->heartbeat;
  std::size_t searched = 0;
  desk.store.quarantine().each_after(
      std::exchange(named_up_to_, {}), [&](const NumberedEntry& each) {
        if (!is_closed(each.entry.state)) {
          starts.push_back(each.entry.key.hex().substr(0, Status::kKeyDigits));
        }
        if (starts.size() < Status::kMaxOpen && ++searched < kEntriesSearched) return true;
        named_up_to_ = each.number;
        return false;
      });
  return starts;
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
        .report = json_object([&](JsonWriter& json) { report_status(json, station_, desk); }),
        .open = name_open_entries(desk)};
    outbox_.send(Channel::status, status.sign(config.station_id, key_), true);
    told_state_ = state;
    told_progress_ = progress;
    told_at_ = now;
    due = now + config.mqtt->heartbeat;
  });
  return due - now;
}

}  // namespace redtag
