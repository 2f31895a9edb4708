#include "agent/link/conversation.hpp"

#include "agent/station/credentials.hpp"

namespace redtag {
namespace {

constexpr unsigned kRefusalsPerSecond = 50;
constexpr Milliseconds kOneSecond{1000};
constexpr Milliseconds kWhileOffline{60'000};

}  // namespace

Conversation::Conversation(Station& station, Transport& transport)
    : station_(station),
      key_(station_key(station.config())),
      outbox_(transport, station.clock()),
      uplink_(station, outbox_, key_),
      beacon_(station, outbox_, key_),
      commands_(station) {
  load_trust();
}

void Conversation::load_trust() {
  station_.read([&](Desk& desk) { trusted_ = trusted_keys(desk, station_.config()); });
}

std::string Conversation::begin_session() { return beacon_.begin_session(); }

void Conversation::on_connected(std::size_t max_payload) {
  connected_ = true;
  outbox_.on_connected(max_payload);
  uplink_.start_over();
}

void Conversation::on_disconnected() {
  // Some brokers hang up on a packet that is too large.
  if (connected_) outbox_.on_silence();
  connected_ = false;
}

// Every message that was under way is refused in turn, and that is one piece of news.
void Conversation::on_too_large() { shrunk_ = true; }

void Conversation::on_message(Channel channel, std::string_view payload) {
  Allowance& allowance = channel == Channel::ack ? ack_allowance_ : command_allowance_;
  const Milliseconds now = station_.clock().uptime();
  if (now - allowance.second_began >= kOneSecond) allowance = {now};
  if (allowance.refused >= kRefusalsPerSecond) {
    ++refused_;
    return;
  }
  try {
    const auto message = pieces_.add(kChannelNames.of(channel), payload, now);
    if (message) handle(channel, trimmed(*message));
  } catch (const Error& error) {
    const Fault fault = error.fault();
    if (fault != Fault::refused && fault != Fault::malformed && fault != Fault::newer) throw;
    ++refused_;
    ++allowance.refused;
    if (channel == Channel::ack) last_refused_ack_ = error.what();
    log(LogLevel::warning, "link.refused",
        fmt::format("{}: {}", kChannelNames.of(channel), error.what()));
  }
}

void Conversation::handle(Channel channel, std::string_view message) {
  const Envelope envelope = Envelope::open(message, station_.config().station_id, trusted_);
  if (envelope.signer > 0) {
    // The hub has the new key, so the old one has done its work.
    station_.write(
        [&](Desk& desk) { set_trusted_keys(desk, station_.config(), {trusted_.back()}); });
    load_trust();
  }
  if (channel == Channel::command) {
    const std::uint64_t before = commands_.last_number();
    send_result(commands_.receive(envelope));
    // A replayed command is well signed, and costs more than a forged one.
    if (commands_.last_number() == before) ++command_allowance_.refused;
    return;
  }
  uplink_.on_ack(Ack::from(envelope));
  last_refused_ack_.clear();
}

void Conversation::send_result(const std::optional<CommandResult>& result) {
  if (!result) return;
  const CommandReply& reply = result->reply;
  log(LogLevel::info, "command.result",
      fmt::format("command {}: {} {}", result->number, kCommandOutcomeNames.of(reply.outcome),
                  reply.error));
  load_trust();
  if (!connected_) return;
  // The status first, so that whoever waits for the result then sees its effect.
  beacon_.pump(trusted_.back());
  outbox_.send(Channel::result, result->sign(station_.config().station_id, key_));
}

Milliseconds Conversation::pump() {
  pieces_.forget_stale(station_.clock().uptime());
  send_result(commands_.advance());
  Milliseconds next = commands_.busy() && !station_.damaged() ? Milliseconds{} : kWhileOffline;
  if (!connected_) {
    uplink_.store_ack();
    return next;
  }
  if (shrunk_ && !outbox_.sending()) {
    shrunk_ = false;
    outbox_.on_too_large();
    beacon_.repeat();
    uplink_.start_over();
  }
  if (shrunk_) next = std::min(next, kOneSecond / 20);
  next = std::min(next, beacon_.pump(trusted_.back()));
  return std::min(next, uplink_.pump().value_or(next));
}

std::optional<std::string> Conversation::problem() const {
  const auto silence = uplink_.unanswered_for();
  if (!silence) return std::nullopt;
  if (!last_refused_ack_.empty()) return "the hub's acks are refused: " + last_refused_ack_;
  return fmt::format(
      "the broker is connected, but the hub has not answered for {} s; it is not running, or it "
      "refuses this station",
      *silence / kOneSecond);
}

}  // namespace redtag
