#include "agent/protocol/pieces.hpp"

#include <algorithm>

#include "agent/protocol/block.hpp"
#include "platform/error.hpp"

namespace redtag {
namespace {

constexpr std::string_view kPieceMark = "piece ";
constexpr std::size_t kMaxPieceHeaderBytes = 64;
// What a held piece costs beyond its bytes, so that empty ones cannot fill the memory.
constexpr std::size_t kPieceOverhead = 96;

struct Piece {
  std::string_view id;
  std::uint64_t index = 0;
  std::uint64_t count = 0;
  std::string_view bytes;
};

Piece parse_piece(std::string_view payload) {
  std::string_view header = take_line(payload);
  const bool short_enough = header.size() < kMaxPieceHeaderBytes;
  const auto word = [&] {
    const std::string_view first = header.substr(0, header.find(' '));
    header.remove_prefix(std::min(first.size() + 1, header.size()));
    return first;
  };
  word();
  const std::string_view id = word();
  const auto index = parse_unsigned(word());
  const auto count = parse_unsigned(header);
  if (!short_enough || id.empty() || !index || !count || *index >= *count) {
    fail(Fault::malformed, "a piece does not start with \"piece <id> <index> <count>\"");
  }
  return {id, *index, *count, payload};
}

}  // namespace

std::vector<std::string> cut_into_pieces(std::string_view message, std::size_t piece_size) {
  piece_size = std::max(piece_size, kMinPieceBytes);
  if (message.size() <= piece_size) return {std::string(message)};

  const std::size_t room = piece_size - kMaxPieceHeaderBytes;
  const std::size_t count = (message.size() + room - 1) / room;
  const Digest digest = sha256({std::to_string(room), " ", message});
  const std::string id = to_hex({digest.data(), 8});
  std::vector<std::string> pieces;
  pieces.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    pieces.push_back(fmt::format("{}{} {} {}\n", kPieceMark, id, index, count)
                         .append(message.substr(index * room, room)));
  }
  return pieces;
}

std::optional<std::string> Reassembler::add(std::string_view topic, std::string_view payload,
                                            Milliseconds uptime) {
  forget_stale(uptime);
  if (!payload.starts_with(kPieceMark)) {
    require_within_limit(payload.size());
    return std::string(payload);
  }

  const Piece piece = parse_piece(payload);
  require_within_limit(std::min<std::uint64_t>(piece.count - 1, UINT32_MAX) * kPieceOverhead);
  Unfinished& message = touch(fmt::format("{} {} {}", topic, piece.id, piece.count), uptime);
  std::string& slot = message.pieces[piece.index];
  message.bytes = message.bytes - slot.size() + piece.bytes.size();
  slot = piece.bytes;

  if (message.pieces.size() < piece.count && message.bytes <= max_message_bytes_) {
    while (unfinished_.size() > 1 &&
           (unfinished_.size() > kMaxUnfinished || bytes_held() > max_message_bytes_)) {
      unfinished_.pop_front();
    }
    return std::nullopt;
  }

  const Unfinished finished = std::move(message);
  unfinished_.pop_back();
  require_within_limit(finished.bytes);
  std::string whole;
  whole.reserve(finished.bytes);
  for (const auto& [index, bytes] : finished.pieces) whole += bytes;
  return whole;
}

void Reassembler::forget_stale(Milliseconds uptime) {
  while (!unfinished_.empty() && uptime - unfinished_.front().last_piece > kStaleAfter) {
    unfinished_.pop_front();
  }
}

std::size_t Reassembler::bytes_held() const {
  std::size_t bytes = 0;
  for (const Unfinished& each : unfinished_) {
    bytes += each.bytes + each.pieces.size() * kPieceOverhead;
  }
  return bytes;
}

Reassembler::Unfinished& Reassembler::touch(std::string name, Milliseconds uptime) {
  const auto found = std::ranges::find(unfinished_, name, &Unfinished::name);
  if (found == unfinished_.end()) {
    unfinished_.push_back({.name = std::move(name)});
  } else {
    unfinished_.splice(unfinished_.end(), unfinished_, found);
  }
  unfinished_.back().last_piece = uptime;
  return unfinished_.back();
}

void Reassembler::require_within_limit(std::uint64_t bytes) const {
  if (bytes <= max_message_bytes_) return;
  fail(Fault::refused, "a message is larger than {}", counted(max_message_bytes_, "byte"));
}

}  // namespace redtag
