#pragma once

#include "agent/protocol/export_file.hpp"
#include "platform/bytes.hpp"
#include "tests/limits/bulk.hpp"

namespace redtag::testing {

// A zstd frame of 32 KiB that holds a gibibyte of one letter.
inline std::string zstd_bomb() {
  using namespace std::string_literals;
  return "\x28\xB5\x2F\xFD\x00\x38"s + times(8191, "\x02\x00\x10x"s) + "\x03\x00\x10x"s;
}

// A journal's first block, which is that frame under a header that declares `unpacked` bytes.
struct Bomb {
  explicit Bomb(std::size_t unpacked) {
    constexpr std::size_t kSizesOffset = 28;
    std::string sizes;
    append_big_endian(sizes, unpacked, 4);
    append_big_endian(sizes, zstd_bomb().size(), 4);
    block.replace(kSizesOffset, sizes.size(), sizes);
  }

  Position end() const { return {Sequence{1}, {sha256({block})}}; }
  std::string exported() const {
    return export_frame(ExportManifest{"s1", {}}) + block + export_frame(ExportTrailer{end(), ""});
  }

  std::string block = Block::seal({}, "\n", 1).substr(0, Block::kHeaderBytes) + zstd_bomb();
};

// What a bomb declares, and the words that refuse it.
constexpr std::array kBombs{std::pair{kMiB, "does not hold what its header says"},
                            std::pair{kMaxBlockBytes + 1, "larger than 16,777,216 bytes"}};

}  // namespace redtag::testing
