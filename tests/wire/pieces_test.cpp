#include "agent/protocol/pieces.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "platform/sha256.hpp"
#include "tests/support/fails_with.hpp"

namespace redtag::testing {
namespace {

TEST(Pieces, MakeTheMessageInAnyOrderAndWithRepeats) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    const std::string message = "m" + random_bytes(random() % 20'000);
    const std::size_t size = kMinPieceBytes + random() % 700;
    std::vector<std::string> pieces = cut_into_pieces(message, size);
    std::ranges::shuffle(pieces, random);
    Reassembler reassembler(20'001);
    for (std::size_t index = 0; index + 1 < pieces.size(); ++index) {
      EXPECT_LE(pieces[index].size(), size);
      EXPECT_FALSE(reassembler.add("t", pieces[index], {}));
      EXPECT_FALSE(reassembler.add("t", pieces[random() % (index + 1)], {}));
    }
    EXPECT_EQ(reassembler.add("t", pieces.back(), {}), message);
    EXPECT_EQ(reassembler.bytes_held(), 0U);
  }
}

TEST(Pieces, FromASecondSendingFillInTheFirstUnlessItIsStale) {
  const std::string message(1000, 'm');
  for (const bool stale : {false, true}) {
    Reassembler reassembler(5000);
    EXPECT_FALSE(reassembler.add("t", cut_into_pieces(message, 600).at(0), {}));
    EXPECT_FALSE(reassembler.add("other", cut_into_pieces(message, 600).at(1), {}));
    const Milliseconds later = Reassembler::kStaleAfter + Milliseconds(stale ? 1 : 0);
    EXPECT_EQ(reassembler.add("t", cut_into_pieces(message, 600).at(1), later).has_value(), !stale);
  }
}

TEST(Pieces, ThatNeverFinishHoldBoundedMemory) {
  Reassembler reassembler(10'000);
  for (int id = 0; id < 1000; ++id) {
    reassembler.add("t", fmt::format("piece {} 0 2\n{}", id, std::string(900, 'x')), {});
    EXPECT_LE(reassembler.bytes_held(), 10'000U);
  }
}

TEST(Pieces, OutOfShapeOrOverTheLimitAreRefused) {
  Reassembler reassembler(1000);
  for (const char* bad : {"piece \n", "piece a 2 2\n", "piece a -1 2\n", "piece a 0 2 3\n"}) {
    EXPECT_TRUE(fails_with(Fault::malformed, "piece", [&] { reassembler.add("t", bad, {}); }));
  }
  EXPECT_TRUE(fails_with(Fault::refused, "larger",
                         [&] { reassembler.add("t", "piece a 0 99999999999\n", {}); }));
  EXPECT_TRUE(fails_with(Fault::refused, "larger", [&] {
    for (const std::string& piece : cut_into_pieces(std::string(2000, 'x'), 600)) {
      reassembler.add("t", piece, {});
    }
  }));
  EXPECT_EQ(reassembler.bytes_held(), 0U);
}

}  // namespace
}  // namespace redtag::testing
