#include "agent/link/conversation.hpp"

#include "agent/station/credentials.hpp"

namespace redtag {
namespace {

constexpr unsigned kRefusalsPerSecond = 50;
constexpr Milliseconds kOneSecond{1000};
constexpr Milliseconds kWhileOffline{60'000};

// Spacing at the end may belong to a binary body.
std::string_view from_token_on(std::string_view message) {
  return message.substr(std::min(message.find_first_not_of(" \t\r\n"), message.size()));
}

}  // namespace

Conversation::Conversation(Station& station, Transport& transport)
    : station_(station),
      key_(station_key(station.config())),
      outbox_(transport, station.clock()),
      uplink_(station, outbox_, key_),
      pages_(station, outbox_, key_),
      lists_(station.config().data),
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
  pages_.start_over();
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
    ++unheard_;
    return;
  }
  try {
    const auto message = pieces_.add(kChannelNames.of(channel), payload, now);
    if (message) handle(channel, from_token_on(*message));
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
  channel == Channel::command ? hear_command(envelope) : hear_ack(envelope);
}

void Conversation::hear_command(const Envelope& envelope) {
  // A replay is well signed, and costs more than a forgery.
  bool replayed = false;
  if (is_a<Part>(envelope)) {
    const auto receipt = lists_.receive(Part::from(envelope));
    if (receipt) outbox_.send(Channel::result, receipt->sign(station_.config().station_id, key_));
    replayed = !receipt;
  } else {
    const std::uint64_t before = commands_.last_number();
    send_result(commands_.receive(envelope));
    replayed = commands_.last_number() == before;
  }
  if (replayed) ++command_allowance_.refused;
}

void Conversation::hear_ack(const Envelope& envelope) {
  if (is_a<Receipt>(envelope)) return pages_.on_receipt(Receipt::from(envelope));
  if (is_a<Roll>(envelope)) return pages_.on_roll(Roll::from(envelope));
  const Ack ack = Ack::from(envelope);
  if (ack.lacks != Position{}) return uplink_.on_lack(ack.lacks);
  // The hub has just connected and found our retained status, which it cannot take for a heartbeat.
  if (ack.round == 0 && !ack.rewind && ack.forked.empty()) beacon_.repeat();
  uplink_.on_ack(ack);
  last_refused_ack_.clear();
  // The hub is back, perhaps from a backup.
  if (ack.rewind || ack.round == 0) pages_.start_over();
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
    pages_.start_over();
  }
  if (shrunk_) next = std::min(next, kOneSecond / 20);
  next = std::min(next, beacon_.pump(trusted_.back()));
  next = std::min(next, uplink_.pump().value_or(next));
  return uplink_.caught_up() ? std::min(next, pages_.pump().value_or(next)) : next;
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
