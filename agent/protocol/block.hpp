#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "agent/protocol/event_reader.hpp"
#include "agent/protocol/ids.hpp"

namespace redtag {

// A block is closed once its events pass the target. The limit leaves room for the largest event.
constexpr std::size_t kBlockTargetBytes = std::size_t{256} * 1024;
constexpr std::size_t kMaxBlockBytes = std::size_t{16} << 20U;

// A run of events as it is stored, sent and exported: a header that chains it to the block before,
// then one zstd frame of JSON Lines. The header is a zstd skippable frame, so `zstd -d` prints the
// events of any run of blocks. A Block borrows its bytes.
class Block {
 public:
  static constexpr std::size_t kHeaderBytes = 68;
  // How every block starts: zstd's skippable magic, the 60 bytes to skip, and our own mark.
  static constexpr std::string_view kMagic{"\x50\x2A\x4D\x18\x3C\0\0\0redtagB", 15};

  // The bytes of a new block. `events` is `count` whole lines that follow `previous`.
  static std::string seal(const Position& previous, std::string_view events, std::uint32_t count);

  // The size of the whole block that starts with this header.
  static std::size_t size_from(std::string_view header);
  // Takes the first block off `bytes`. Throws Fault::malformed or Fault::newer.
  static Block take(std::string_view& bytes);

  std::string_view bytes() const { return bytes_; }
  // The end of the block before this one.
  const Position& previous() const { return previous_; }
  Sequence first() const { return previous_.sequence + 1; }
  Sequence last() const { return previous_.sequence + count_; }
  // Hashes the block.
  Position end() const;

  // The events as JSON Lines. Throws Fault::malformed unless they are what the header says.
  std::string unpack() const;
  // Also throws Fault::malformed for an event that cannot be read or is out of sequence.
  void for_each_event(EventReader& reader, const std::function<void(const Event&)>& visit) const;

 private:
  std::string_view bytes_;
  Position previous_;
  std::uint64_t count_ = 0;
  std::size_t unpacked_size_ = 0;
};

}  // namespace redtag
