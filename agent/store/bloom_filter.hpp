#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace redtag {

// Says of most hashes that were never added that they were not. A hash has all of its bits in one
// word, so it costs one miss of the processor's cache.
class BloomFilter {
 public:
  // An empty filter takes no memory, ignores `add` and rules out nothing.
  BloomFilter() = default;
  explicit BloomFilter(std::uint64_t bits)
      : words_(static_cast<std::size_t>(std::bit_ceil(bits) / 64)) {}

  std::uint64_t bits() const { return std::uint64_t{words_.size()} * 64; }
  bool empty() const { return words_.empty(); }

  void add(std::uint64_t hash) {
    if (!empty()) words_[word_for(hash)] |= bits_for(hash);
  }
  bool may_have(std::uint64_t hash) const {
    return empty() || (~words_[word_for(hash)] & bits_for(hash)) == 0;
  }

 private:
  std::size_t word_for(std::uint64_t hash) const {
    return static_cast<std::size_t>(hash & (words_.size() - 1));
  }
  static std::uint64_t bits_for(std::uint64_t hash) {
    const auto bit_at = [hash](unsigned shift) {
      return std::uint64_t{1} << (hash >> shift & 63U);
    };
    return bit_at(40) | bit_at(48) | bit_at(56);
  }

  std::vector<std::uint64_t> words_;
};

}  // namespace redtag
