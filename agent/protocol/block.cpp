#include "agent/protocol/block.hpp"

#include <zstd.h>

#include <algorithm>
#include <memory>
#include <mutex>

#include "platform/bytes.hpp"
#include "platform/error.hpp"

namespace redtag {
namespace {

struct HeaderField {
  std::size_t offset;
  unsigned size;

  std::uint64_t in(std::string_view header) const {
    return read_big_endian(header.substr(offset, size));
  }
};

constexpr HeaderField kVersion{15, 1};
constexpr HeaderField kFirst{16, 8};
constexpr HeaderField kCount{24, 4};
constexpr HeaderField kUnpackedSize{28, 4};
constexpr HeaderField kPackedSize{32, 4};
constexpr std::size_t kPreviousOffset = 36;

constexpr int kCompressionLevel = 1;

std::string pack(std::string_view events) {
  // The threads that seal blocks are short-lived, and a context is dear to make.
  static std::mutex one_at_a_time;
  static const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                            ZSTD_freeCCtx);
  const std::scoped_lock lock(one_at_a_time);
  std::string packed(ZSTD_compressBound(events.size()), '\0');
  const std::size_t size = ZSTD_compressCCtx(context.get(), packed.data(), packed.size(),
                                             events.data(), events.size(), kCompressionLevel);
  if (ZSTD_isError(size) != 0) fail(Fault::system, "cannot compress: {}", ZSTD_getErrorName(size));
  packed.resize(size);
  return packed;
}

}  // namespace

std::string Block::seal(const Position& previous, std::string_view events, std::uint32_t count) {
  const std::string packed = pack(events);
  if (std::max(events.size(), packed.size()) > kMaxBlockBytes) {
    fail(Fault::refused, "an event of {} is too large to journal", counted(events.size(), "byte"));
  }
  std::string bytes(kMagic);
  append_big_endian(bytes, kFormatVersion, kVersion.size);
  append_big_endian(bytes, number_of(previous.sequence + 1), kFirst.size);
  append_big_endian(bytes, count, kCount.size);
  append_big_endian(bytes, events.size(), kUnpackedSize.size);
  append_big_endian(bytes, packed.size(), kPackedSize.size);
  return bytes.append(previous.hash.bytes()).append(packed);
}

std::size_t Block::size_from(std::string_view header) {
  if (header.size() < kHeaderBytes || !header.starts_with(kMagic)) {
    fail(Fault::malformed, "a block has no valid header");
  }
  require_known_format(kVersion.in(header), "a block");
  if (std::max(kPackedSize.in(header), kUnpackedSize.in(header)) > kMaxBlockBytes) {
    fail(Fault::malformed, "a block is larger than {}", counted(kMaxBlockBytes, "byte"));
  }
  return kHeaderBytes + static_cast<std::size_t>(kPackedSize.in(header));
}

Block Block::take(std::string_view& bytes) {
  const std::size_t size = size_from(bytes);
  if (size > bytes.size()) fail(Fault::malformed, "a block is cut short");
  const std::uint64_t first = kFirst.in(bytes);
  if (first == 0 || first > Json::kMaxExact || kCount.in(bytes) == 0) {
    fail(Fault::malformed, "a block has impossible sequence numbers");
  }
  Block block;
  block.bytes_ = bytes.substr(0, size);
  block.previous_.sequence = Sequence{first - 1};
  bytes.copy(block.previous_.hash.digest.data(), Digest{}.size(), kPreviousOffset);
  block.count_ = kCount.in(bytes);
  block.unpacked_size_ = static_cast<std::size_t>(kUnpackedSize.in(bytes));
  bytes.remove_prefix(size);
  return block;
}

Position Block::end() const { return {last(), {sha256({bytes_})}}; }

std::string Block::unpack() const {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  const std::string_view packed = bytes_.substr(kHeaderBytes);
  std::string events(unpacked_size_, '\0');
  const std::size_t size = ZSTD_decompressDCtx(context.get(), events.data(), events.size(),
                                               packed.data(), packed.size());
  std::uint64_t lines = 0;
  for (std::string_view rest = events; !rest.empty(); take_line(rest)) ++lines;
  if (size != events.size() || !events.ends_with('\n') || lines != count_) {
    fail(Fault::malformed, "the block at event {} does not hold what its header says",
         number_of(first()));
  }
  return events;
}

void Block::for_each_event(EventReader& reader,
                           const std::function<void(const Event&)>& visit) const {
  const std::string events = unpack();
  std::string_view rest = events;
  for (Sequence expected = first(); !rest.empty(); expected = expected + 1) {
    const Event event = reader.read(take_line(rest));
    if (event.sequence != expected) {
      fail(Fault::malformed, "event {} stands where event {} belongs", number_of(event.sequence),
           number_of(expected));
    }
    visit(event);
  }
}

}  // namespace redtag
