#include "agent/protocol/messages.hpp"

namespace redtag {
namespace {

constexpr std::size_t kMaxIdBytes = 64;
constexpr std::uint64_t kMaxHeartbeatSeconds = 86'400;

void write_position(JsonWriter& json, std::string_view key, const Position& position) {
  write_position(json.object(key), position);
  json.end_object();
}

std::string read_id(const Json& json) {
  std::string id = json.text();
  if (id.size() > kMaxIdBytes) json.reject("is too long for an id");
  return id;
}

}  // namespace

std::string Batch::sign(std::string_view station, const PrivateKey& key,
                        std::string_view blocks) const {
  std::string message = sign_envelope("batch", station, key, [&](JsonWriter& json) {
    json.text("origin", origin).text("journal", journal).number("round", round);
    write_position(json.flag("anchor", anchor), "end", end);
  });
  if (!blocks.empty()) message.append("\n").append(blocks);
  return message;
}

Batch Batch::from(const Envelope& envelope) {
  const Json& claims = envelope.claims_of("batch");
  return {.origin = read_id(claims["origin"]),
          .journal = read_id(claims["journal"]),
          .round = claims["round"].number(),
          .end = read_position(claims["end"]),
          .anchor = claims["anchor"].flag_or()};
}

std::vector<HashedBlock> Batch::blocks_in(std::string_view body) const {
  std::vector<HashedBlock> blocks;
  while (!body.empty()) {
    const Block block = Block::take(body);
    if (!blocks.empty() && block.previous() != blocks.back().end) {
      fail(Fault::malformed, "the batch's chain is broken after event {}",
           number_of(blocks.back().end.sequence));
    }
    blocks.push_back({block, block.end()});
  }
  if (blocks.empty() || blocks.back().end != end) {
    fail(Fault::malformed, "the batch's blocks do not end at the hash that was signed");
  }
  return blocks;
}

std::string Ack::sign(std::string_view station, const PrivateKey& key) const {
  return sign_envelope("ack", station, key, [&](JsonWriter& json) {
    write_position(json, "held", held);
    json.number("round", round).flag("rewind", rewind).text_if_any("forked", forked);
    if (lacks != Position{}) write_position(json, "lacks", lacks);
  });
}

Ack Ack::from(const Envelope& envelope) {
  const Json& claims = envelope.claims_of("ack");
  return {.held = read_position(claims["held"]),
          .round = claims["round"].number_or(0),
          .rewind = claims["rewind"].flag_or(),
          .forked = claims["forked"].text_or(),
          .lacks = claims["lacks"] ? read_position(claims["lacks"]) : Position{}};
}

std::string Status::sign(std::string_view station, const PrivateKey& key) const {
  return sign_envelope("status", station, key, [&](JsonWriter& json) {
    json.text("session", session).flag("online", online);
    if (!online) return;
    json.number("beat", beat).number("heartbeat_seconds", heartbeat_seconds);
    json.text("origin", origin).text("journal", journal);
    write_position(json, "head", head);
    write_position(json, "acked", acked);
    json.number("last_command", last_command).text("command_key", command_key);
    json.raw("report", report);
    if (!open.empty()) json.texts("open", open);
  });
}

Status Status::from(const Envelope& envelope) {
  const Json& claims = envelope.claims_of("status");
  std::string session = read_id(claims["session"]);
  if (!claims["online"].flag_or()) return {.session = std::move(session), .online = false};
  if (!claims["report"].is_object()) claims["report"].reject("must be an object");
  std::vector<std::string> open = claims["open"].texts();
  if (open.size() > kMaxOpen) claims["open"].reject("names too many entries");
  return {.session = std::move(session),
          .beat = claims["beat"].number(),
          .heartbeat_seconds = claims["heartbeat_seconds"].number(1, kMaxHeartbeatSeconds),
          .origin = read_id(claims["origin"]),
          .journal = read_id(claims["journal"]),
          .head = read_position(claims["head"]),
          .acked = read_position(claims["acked"]),
          .last_command = claims["last_command"].number(),
          .command_key = read_id(claims["command_key"]),
          .report = claims["report"].print(),
          .open = std::move(open)};
}

}  // namespace redtag
