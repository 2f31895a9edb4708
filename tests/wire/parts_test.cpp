#include "agent/protocol/parts.hpp"

#include <gtest/gtest.h>

#include "agent/transfer/part_sender.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/scratch.hpp"

namespace redtag::testing {
namespace {

class SendingParts : public ::testing::Test {
 protected:
  SendingParts() {
    const Path file = scratch_.write("file", "");
    std::filesystem::resize_file(file, std::size_t{64} << 20U);
    sender_.begin(sha256({"file"}), File::for_reading(file));
  }

  // Returns the size of the last of twelve parts.
  std::size_t settle(Milliseconds round_trip, std::size_t bytes_per_millisecond) {
    std::size_t size = 0;
    for (int count = 0; count < 12; ++count) {
      const Part part = sender_.next_part().value();
      size = part.bytes.size();
      clock_.advance(round_trip + Milliseconds(size / bytes_per_millisecond));
      EXPECT_TRUE(sender_.on_receipt({part.file, part.round, part.offset + size}));
    }
    return size;
  }

  Scratch scratch_;
  FakeClock clock_;
  PartSender sender_{clock_};
};

TEST_F(SendingParts, APartShrinksToHalfASecondOfALinkThatSlowsDown) {
  EXPECT_EQ(settle(Milliseconds(10), 10'000), kMaxPartBytes);
  const std::size_t size = settle(Milliseconds(10), 8);
  EXPECT_LE(size, 4100U);
  EXPECT_GE(size, 2000U);
}

TEST_F(SendingParts, DistanceIsNotTakenForSlowness) {
  EXPECT_EQ(settle(Milliseconds(1500), 10'000), kMaxPartBytes);
}

TEST_F(SendingParts, OnlyTheReceiptOfThePartInFlightIsHeeded) {
  const Part lost = sender_.next_part().value();
  EXPECT_FALSE(sender_.next_part());
  clock_.advance(Milliseconds(2000));
  sender_.expire();
  const Part again = sender_.next_part().value();
  EXPECT_FALSE(sender_.on_receipt({lost.file, lost.round, lost.size, true}));
  EXPECT_FALSE(sender_.on_receipt({sha256({"other"}), again.round, again.size, true}));
  EXPECT_TRUE(sender_.on_receipt({again.file, again.round, 777}));
  EXPECT_EQ(sender_.next_part().value().offset, 777U);
}

TEST(Parts, EachMessageIsReadAsItWasSignedAndAPartMustFitItsFile) {
  const PrivateKey key = PrivateKey::generate();
  const auto reread = [&]<typename Message>(const Message& message) {
    return Message::from(Envelope::open(message.sign("s1", key), "s1", key.public_key()));
  };
  const Digest file = sha256({"file"});
  const Part part{file, 10, 6, random_round(), "\n a\n"};
  const Receipt receipt{file, random_round(), 10, true, "none"};
  const Roll roll{random_round(), {PageHash{file}}};
  EXPECT_EQ(reread(part), part);
  EXPECT_EQ(reread(receipt), receipt);
  EXPECT_EQ(reread(roll), roll);
  EXPECT_THROW(reread(Part{file, 10, 7, 1, "four"}), Error);
  EXPECT_THROW(reread(Part{file, kMaxTransferBytes + 1}), Error);
  EXPECT_THROW(reread(Roll{1, std::vector<PageHash>(Roll::kMaxPages + 1)}), Error);
}

}  // namespace
}  // namespace redtag::testing
