#include "agent/protocol/export_file.hpp"

#include <algorithm>

#include "platform/bytes.hpp"

namespace redtag {
namespace {

// A frame is its magic, its length in four bytes (least first, as zstd has it), a JSON object, and
// the SHA-256 of that object.
constexpr std::string_view kManifestMagic = "\x51\x2A\x4D\x18";
constexpr std::string_view kTrailerMagic = "\x52\x2A\x4D\x18";
constexpr std::size_t kFrameStartBytes = 8;
constexpr std::size_t kMaxFrameBytes = std::size_t{8} << 20U;

std::string frame(std::string_view magic, const std::string& json) {
  const Digest check = sha256({json});
  std::string length;
  append_big_endian(length, json.size() + check.size(), 4);
  std::ranges::reverse(length);
  return std::string(magic).append(length).append(json).append(check.begin(), check.end());
}

}  // namespace

std::string export_frame(const ExportManifest& manifest) {
  return frame(kManifestMagic, json_object([&](JsonWriter& json) {
                 json.number("format", kFormatVersion).text("station_id", manifest.station_id);
                 json.text("anchor", to_base64(to_bytes(manifest.anchor)));
               }));
}

std::string export_frame(const ExportTrailer& trailer) {
  return frame(kTrailerMagic, json_object([&](JsonWriter& json) {
                 write_position(json, trailer.end);
                 json.text_if_any("signed_batch", trailer.signed_batch);
                 if (!trailer.lost_until) return;
                 write_position(json.object("lost_until"), *trailer.lost_until);
                 json.end_object();
               }));
}

ExportReader::ExportReader(Read read) : read_(std::move(read)) {
  const std::string start = read_(kFrameStartBytes);
  if (start.size() < kFrameStartBytes || !start.starts_with(kManifestMagic)) {
    fail(Fault::malformed, "not a file that `redtag export` wrote");
  }
  const Json manifest = read_frame(start);
  require_known_format(manifest["format"].number(), "the export");
  manifest_ = {manifest["station_id"].text(),
               from_bytes<Anchor>(from_base64(manifest["anchor"].text()).value_or(""))};
  position_ = manifest_.anchor.position();
}

void ExportReader::read_trailer() {
  const Json json = read_frame(block_);
  ExportTrailer trailer{read_position(json), json["signed_batch"].text_or()};
  if (trailer.end != position_) fail(Fault::malformed, "its last block was changed or removed");
  if (json["lost_until"]) {
    trailer.lost_until = position_ = read_position(json["lost_until"]);
    if (position_.sequence <= trailer.end.sequence) fail(Fault::malformed, "its events go back");
    lost_events_ += position_.sequence - trailer.end.sequence;
  } else if (!read_(1).empty()) {
    fail(Fault::malformed, "something follows its end");
  }
  trailers_.push_back(std::move(trailer));
}

std::optional<Block> ExportReader::next() {
  block_ = read_exactly(kFrameStartBytes);
  if (block_.starts_with(kTrailerMagic)) {
    read_trailer();
    if (!trailer().lost_until) return std::nullopt;
    block_ = read_exactly(kFrameStartBytes);
  }

  block_ += read_exactly(Block::kHeaderBytes - block_.size());
  block_ += read_exactly(Block::size_from(block_) - block_.size());
  std::string_view bytes = block_;
  const Block block = Block::take(bytes);
  if (block.previous() != position_) {
    fail(Fault::malformed, "its chain is broken after event {}", number_of(position_.sequence));
  }
  position_ = block.end();
  return block;
}

std::string ExportReader::read_exactly(std::size_t size) {
  std::string bytes = read_(size);
  if (bytes.size() < size) {
    fail(Fault::malformed, "it is cut short after event {}", number_of(position_.sequence));
  }
  return bytes;
}

Json ExportReader::read_frame(std::string_view start) {
  const std::uint64_t size = read_big_endian(std::string(start.rbegin(), start.rbegin() + 4));
  if (size >= Digest{}.size() && size <= kMaxFrameBytes) {
    const std::string content = read_exactly(static_cast<std::size_t>(size));
    const std::string json = content.substr(0, content.size() - Digest{}.size());
    const Digest check = sha256({json});
    if (content.ends_with(std::string_view(check.data(), check.size()))) return Json::parse(json);
  }
  fail(Fault::malformed, "its manifest or trailer is damaged");
}

}  // namespace redtag
