#include "hub/sync/receiver.hpp"

#include <deque>
#include <variant>

#include "hub/commands/command_queue.hpp"
#include "hub/sync/chain.hpp"
#include "hub/sync/page_intake.hpp"
#include "hub/sync/station_view.hpp"
#include "platform/crypto/certificate.hpp"
#include "platform/log.hpp"

namespace redtag::hub {
namespace {

constexpr std::size_t kRejectedBytesKept = 4096;

// Runs `work`. If the message is at fault, and not the hub, returns what is wrong with it.
template <typename Work>
std::string complaint_from(Work work) {
  try {
    work();
    return {};
  } catch (const Error& error) {
    const Fault fault = error.fault();
    if (fault == Fault::system || fault == Fault::full || fault == Fault::damaged) throw;
    return error.what();
  }
}

}  // namespace

struct Receiver::Arrival {
  const Incoming& incoming;
  Topic topic{};
  std::string message{};
  // Borrows from `message`. Unset for a piece that completes nothing, and for a transfer.
  std::optional<Envelope> envelope{};
  std::string complaint{};
  std::optional<Ack> ack{};
  // These need no transaction, and wait until the acks have left.
  std::variant<std::monostate, Part, Roll, Receipt> transfer{};
};

void Receiver::answer(const Arrival& arrival, const auto& message) {
  const std::string& station = arrival.topic.station;
  const PrivateKey key = hub_.keys.named(hub_.database.stations.at(station).command_key);
  publish_(topic_of(station, Channel::ack), message.sign(station, key));
}

void Receiver::receive(std::span<const Incoming> messages) {
  // Signatures are checked before the write lock is taken, which leaves others a turn at it.
  std::deque<Arrival> arrivals;
  for (const Incoming& incoming : messages) {
    // An empty message only clears what the broker had retained.
    if (incoming.payload.empty()) continue;
    Arrival& arrival = arrivals.emplace_back(Arrival{incoming});
    arrival.complaint = complaint_from([&] { open(arrival); });
  }

  hub_.database.write([&] {
    for (Arrival& arrival : arrivals) {
      if (arrival.envelope) {
        arrival.complaint = complaint_from([&] { hub_.database.write([&] { take(arrival); }); });
      }
      if (!arrival.complaint.empty()) set_aside(arrival);
    }
    queue_closes(hub_);
  });

  for (const Arrival& arrival : arrivals) {
    if (arrival.ack && arrival.complaint.empty()) answer(arrival, *arrival.ack);
  }
  for (const Arrival& arrival : arrivals) take_transfer(arrival);
}

void Receiver::take_transfer(const Arrival& arrival) {
  const std::string& station = arrival.topic.station;
  if (const auto* part = std::get_if<Part>(&arrival.transfer)) {
    answer(arrival, receive_page_part(hub_, station, *part));
  } else if (const auto* roll = std::get_if<Roll>(&arrival.transfer)) {
    answer(arrival, answer_roll(hub_.folder, *roll));
  } else if (const auto* receipt = std::get_if<Receipt>(&arrival.transfer)) {
    if (list_receipts_) list_receipts_(station, *receipt);
  }
}

void Receiver::forget_stale_pieces() {
  for (auto& [station, pieces] : pieces_) pieces.forget_stale(hub_.clock.uptime());
}

void Receiver::open(Arrival& arrival) {
  const auto topic = Topic::parse(arrival.incoming.topic);
  if (!topic) fail(Fault::malformed, "the topic is not a station's");
  arrival.topic = *topic;
  const EnrolledStation station = hub_.database.stations.at(topic->station);
  if (station.revoked) fail(Fault::refused, "station {} is revoked", station.id);

  Reassembler& pieces = pieces_.try_emplace(station.id, kMaxMessageBytes).first->second;
  auto whole = pieces.add(arrival.incoming.topic, arrival.incoming.payload, hub_.clock.uptime());
  if (!whole) return;
  arrival.message = std::move(*whole);
  Envelope envelope = Envelope::open(arrival.message, station.id, key_of(station));
  if (topic->channel == Channel::page && is_a<Roll>(envelope)) {
    arrival.transfer = Roll::from(envelope);
  } else if (topic->channel == Channel::page) {
    arrival.transfer = Part::from(envelope);
  } else if (topic->channel == Channel::result && is_a<Receipt>(envelope)) {
    arrival.transfer = Receipt::from(envelope);
  } else {
    arrival.envelope = std::move(envelope);
  }
}

void Receiver::take(Arrival& arrival) {
  const Envelope& envelope = *arrival.envelope;
  if (arrival.topic.channel == Channel::journal) {
    const Batch batch = Batch::from(envelope);
    arrival.ack = keep_batch(hub_, arrival.topic.station, batch, envelope.token,
                             batch.blocks_in(envelope.body));
    return;
  }

  EnrolledStation station = hub_.database.stations.at(arrival.topic.station);
  if (arrival.topic.channel == Channel::status) {
    take_status(arrival, station);
  } else if (arrival.topic.channel == Channel::result) {
    take_result(hub_, station, CommandResult::from(envelope));
  } else {
    fail(Fault::malformed, "the hub takes nothing on this topic");
  }
  hub_.database.stations.save(station);
}

void Receiver::take_status(Arrival& arrival, EnrolledStation& station) {
  const bool retained = arrival.incoming.retained;
  const Status status = Status::from(*arrival.envelope);
  const std::string known_key = station.command_key;
  const bool news = observe_status(hub_, station, status, retained);
  if (station.command_key != known_key) queue_missed_key(hub_, station);
  if (!status.online || (!news && !retained)) return;
  if (!retained) queue_missed_closes(hub_, station, status);

  // A retained status means that the hub has just connected. The ack tells the station so, and it
  // need not wait for a timeout to send what the hub has missed. One in pieces is not retained, so
  // the first since the hub started counts too.
  const bool first = greeted_.insert(station.id).second;
  const Ack ack = ack_for(hub_.database, status.origin, status.journal, status.acked);
  if (retained || first || ack.rewind || !ack.forked.empty()) {
    arrival.ack = ack;
  } else if (const auto end = gap_to_offer(hub_.database, status)) {
    arrival.ack = Ack{.held = ack.held, .lacks = *end};
  }
}

void Receiver::set_aside(const Arrival& arrival) {
  const Incoming& incoming = arrival.incoming;
  const std::string& message = arrival.message.empty() ? incoming.payload : arrival.message;
  const std::string topic = shortened(incoming.topic, 200);
  const std::string reason = shortened(arrival.complaint, 500);
  hub_.database.stations.add(Rejection{.at = hub_.clock.now(),
                                       .topic = topic,
                                       .reason = reason,
                                       .size = message.size(),
                                       .start = {message.substr(0, kRejectedBytesKept)}});
  if (auto station = hub_.database.stations.find(arrival.topic.station)) {
    ++station->rejected;
    hub_.database.stations.save(*station);
  }
  log(LogLevel::warning, "message.rejected", fmt::format("{}: {}", topic, reason));
}

const PublicKey& Receiver::key_of(const EnrolledStation& station) {
  if (const auto found = keys_.find(station.certificate); found != keys_.end())
    return found->second;
  const PublicKey key = Certificate::from_pem(station.certificate).public_key();
  return keys_.emplace(station.certificate, key).first->second;
}

}  // namespace redtag::hub
