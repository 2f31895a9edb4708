#include "hub/commands/dispatcher.hpp"

#include <random>

#include "agent/protocol/pieces.hpp"
#include "agent/protocol/topics.hpp"
#include "hub/commands/command_queue.hpp"
#include "platform/mqtt/mqtt_client.hpp"

namespace redtag::hub {
namespace {

constexpr std::size_t kFirstPieceBytes = std::size_t{32} * 1024;
// Fits a packet of 1 KB on the longest topic.
constexpr std::size_t kLastPieceBytes = 896;
constexpr Milliseconds kFirstWait{1000};
constexpr Milliseconds kLongestWait{30'000};
// A slow link must have time to carry a large command before it is sent again.
constexpr std::size_t kSlowBytesPerMillisecond = 16;

}  // namespace

void Dispatcher::connected(std::size_t max_packet_size) {
  max_packet_size_ = max_packet_size;
  attempts_.clear();
}

void Dispatcher::dispatch() {
  std::map<std::uint64_t, Attempts> earlier = std::exchange(attempts_, {});
  for (const NextCommand& next : hub_.database.commands.next_for_online(hub_.clock.now())) {
    Attempts& attempts = attempts_[next.id] = std::move(earlier[next.id]);
    if (attempts.command != next) attempts = {next};
    if (hub_.clock.uptime() >= attempts.due && deliver_lists(attempts)) send(attempts);
  }
}

void Dispatcher::on_list_receipt(const std::string& station, const Receipt& receipt) {
  for (auto& [id, attempts] : attempts_) {
    if (attempts.lists && attempts.lists->station() == station) attempts.lists->on_receipt(receipt);
  }
}

bool Dispatcher::deliver_lists(Attempts& attempts) {
  const std::uint64_t id = attempts.command.id;
  if (!attempts.lists) attempts.lists.emplace(hub_, hub_.database.commands.at(id));
  ListDelivery& lists = *attempts.lists;
  if (const auto part = lists.next_part()) {
    const EnrolledStation station = hub_.database.stations.at(lists.station());
    publish(station.id, part->sign(station.id, hub_.keys.named(station.command_key)),
            lists.losses());
  }
  if (!lists.problem().empty()) {
    hub_.database.write([&] { fail_unsent_command(hub_, id, lists.problem()); });
  }
  return lists.over();
}

void Dispatcher::send(Attempts& attempts) {
  QueuedCommand command;
  EnrolledStation station;
  // The number is on disk before the command leaves, so a restarted hub sends the same one.
  hub_.database.write([&] {
    command = hub_.database.commands.at(attempts.command.id);
    station = hub_.database.stations.at(command.station);
    number_command(hub_, station, command);
  });
  if (!command.pending()) return;
  attempts.command.number = command.number;

  const std::string message = sign_command(hub_, station, command, command.cancelling);
  publish(station.id, message, attempts.count);
  ++attempts.count;
  attempts.due = hub_.clock.uptime() + std::min(kFirstWait * attempts.count, kLongestWait) +
                 Milliseconds(message.size() / kSlowBytesPerMillisecond);
}

void Dispatcher::publish(const std::string& station, std::string_view message, unsigned silences) {
  // Not every limit on the way is announced, so each silence halves the pieces.
  const std::string topic = topic_of(station, Channel::command);
  const unsigned halvings = std::min(silences, 16U);
  const std::size_t piece_size =
      std::min(std::max(std::min(message.size(), kFirstPieceBytes) >> halvings, kLastPieceBytes),
               max_mqtt_payload(max_packet_size_, topic));
  std::vector<std::string> pieces = cut_into_pieces(message, piece_size);
  // A broker with a short queue drops the last pieces, which must not be the same ones each time.
  if (silences > 0) std::ranges::shuffle(pieces, std::mt19937(silences));
  for (std::string& piece : pieces) publish_(topic, std::move(piece));
}

}  // namespace redtag::hub
