// Bulk work out of order is sped up by a filter, which must never make a filed line look new.
#include <gtest/gtest.h>

#include "tests/station/bench.hpp"

namespace redtag::testing {
namespace {

constexpr std::uint64_t kScattered = 1000;

// Each round has its own work orders, which lie between those of the others.
std::string scattered_cards(std::uint64_t round) {
  std::string lines;
  for (std::uint64_t at = 0; at < kScattered; ++at) {
    lines += card(at * 389 % kScattered * 10 + round) + '\n';
  }
  return lines;
}

TEST(ScatteredLines, AreFiledOnceWhoeverFiledThem) {
  Bench one;
  Bench other;
  one.submit(scattered_cards(0));
  one.submit(scattered_cards(1) + scattered_cards(1) + scattered_cards(0));
  one.submit(scattered_cards(1));
  EXPECT_EQ(one.count("accepted"), 2 * kScattered);

  other.config.data = one.config.data;
  other.restart();
  other.submit(scattered_cards(2));
  one.submit(scattered_cards(2));
  EXPECT_EQ(one.count("accepted"), 3 * kScattered);
  EXPECT_EQ(one.count("duplicate"), 4 * kScattered);
}

}  // namespace
}  // namespace redtag::testing
