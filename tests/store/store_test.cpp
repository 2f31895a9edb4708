#include "agent/store/store.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include "agent/store/verify.hpp"
#include "tests/support/fails_with.hpp"
#include "tests/support/records.hpp"
#include "tests/support/scratch.hpp"

namespace redtag {
namespace {

using testing::fails_with;
using Access = Transaction::Access;

class StoreTest : public ::testing::Test {
 protected:
  StoreTest() {
    change([&](Transaction& store) {
      append(store, Started{"origin"});
      append(store, Scan{.outcome = Outcome::accepted, .line = {.record = {.payload = good_}}});
      append(
          store,
          Scan{.outcome = Outcome::quarantined, .line = {.record = {.payload = "{"}}, .key = key_});
    });
  }

  static void append(Transaction& store, EventBody body) {
    Event event{.body = std::move(body)};
    store.append(event);
  }

  void change(const std::function<void(Transaction&)>& work) const {
    Store store(scratch_.path());
    Transaction transaction(store, Access::write);
    work(transaction);
    transaction.commit();
  }

  void verify() const {
    Store store(scratch_.path());
    Transaction transaction(store, Access::read);
    for (Verification check; !check.advance(transaction);) {
    }
  }

  std::string file() const { return read_file(scratch_ / "data.mdb", 1U << 24U); }

  testing::Scratch scratch_;
  std::string good_ = testing::card(1);
  QuarantineKey key_ = quarantine_key("{", {});
};

TEST(StoredBytes, AreTheSameOnEveryMachine) {
  const Position position{Sequence{300}, {}};
  EXPECT_EQ(to_hex(to_bytes(position)), "ac0200");
  EXPECT_EQ(to_hex(to_bytes(Moment{Time(Milliseconds(1LL << 42)), true})), "8080808080800101");
  EXPECT_EQ(to_hex(to_bytes(std::vector<std::string>{"ab", ""})), "0202616200");
  EXPECT_EQ(to_hex(key_of(Sequence{258})), "0000000000000102");
}

TEST_F(StoreTest, AHiddenAnchorDoesNotPassForNone) {
  change([](Transaction& store) { store.set_anchor({}); });
  // A page lists its rows by their offsets, and the anchor's is the first.
  constexpr std::size_t kOffsetsAt = sizeof(std::size_t) + 8;
  const auto page_size = static_cast<std::size_t>(getpagesize());
  std::string bytes = file();
  const std::size_t offsets = bytes.find("anchor") / page_size * page_size + kOffsetsAt;
  bytes.replace(offsets, 2, bytes.substr(offsets + 2, 2));
  scratch_.write("data.mdb", bytes);
  EXPECT_TRUE(fails_with(Fault::damaged, "cannot be reached",
                         [&] { change([](Transaction& store) { store.anchor(); }); }));
}

TEST_F(StoreTest, KeepsNothingOfATransactionThatIsNotCommitted) {
  Store store(scratch_.path());
  {
    Transaction abandoned(store, Access::write);
    append(abandoned, Halted{"lost"});
    abandoned.journal().visit(Sequence{4}, [](const Event&) {});
  }
  Transaction next(store, Access::write);
  EXPECT_FALSE(next.tally().halt);
  append(next, Halted{"kept"});
  next.journal().visit(Sequence{4},
                       [](const Event& event) { EXPECT_EQ(event.as<Halted>()->halt_id, "kept"); });
}

TEST_F(StoreTest, WritesNothingWhenNothingChanged) {
  const std::string before = file();
  change([](Transaction&) {});
  EXPECT_EQ(file(), before);
}

TEST_F(StoreTest, RefusesANewerFormatUntouched) {
  change([](Transaction& store) { store.tables().put(TableId::meta, "format", to_bytes(2U)); });
  const std::string before = file();
  EXPECT_TRUE(fails_with(Fault::newer, "format 2", [&] { Store(scratch_.path()); }));
  EXPECT_EQ(file(), before);
}

TEST_F(StoreTest, NoticesThatItWasEmptiedOrSwapped) {
  scratch_.write("journal-id", "another\n");
  EXPECT_TRUE(
      fails_with(Fault::damaged, "does not hold the journal", [&] { Store(scratch_.path()); }));
  scratch_.write("data.mdb", "");
  EXPECT_TRUE(fails_with(Fault::damaged, "missing or empty", [&] { Store(scratch_.path()); }));
  EXPECT_EQ(file(), "");
}

TEST_F(StoreTest, NoticesAFlippedByteInAValue) {
  std::string bytes = file();
  bytes.at(bytes.find("redtagB") + 70) ^= 1;
  scratch_.write("data.mdb", bytes);
  EXPECT_TRUE(fails_with(Fault::damaged, "checksum", [&] { verify(); }));
}

TEST_F(StoreTest, NoticesAFlippedBitThatWouldUndoTheLastCommit) {
  change([](Transaction& store) { append(store, Halted{"h"}); });
  const std::string sound = file();
  const std::size_t commit_number = sizeof(void*) == 8 ? 144 : 88;
  for (const std::size_t page : {0U, static_cast<unsigned>(getpagesize())}) {
    for (const unsigned bit : {0U, 1U, 2U, 7U, 12U, 31U}) {
      std::string bytes = sound;
      *as_unsigned(&bytes[page + commit_number + bit / 8]) ^=
          static_cast<unsigned char>(1U << (bit % 8));
      scratch_.write("data.mdb", bytes);
      EXPECT_TRUE(fails_with(Fault::damaged, "left as it is", [&] { Store(scratch_.path()); }))
          << page << " " << bit;
    }
  }
}

// These edits carry valid checksums, so only folding the journal again can find them.
TEST_F(StoreTest, VerifyNoticesAnEntryThatItsEventsDoNotExplain) {
  verify();
  change([&](Transaction& store) {
    NumberedEntry stored = *store.quarantine().find(key_);
    ++stored.entry.seen_count;
    store.tables().put(TableId::entries, key_of(stored.number), to_bytes(stored.entry));
  });
  EXPECT_TRUE(fails_with(Fault::damaged, "differs from its history", [&] { verify(); }));
}

TEST_F(StoreTest, VerifyNoticesALostLedgerLine) {
  change([&](Transaction& store) {
    LineIdentity line;
    line.compute(good_, {});
    store.ledger().erase(line);
  });
  EXPECT_TRUE(fails_with(Fault::damaged, "not in the ledger", [&] { verify(); }));
}

TEST_F(StoreTest, VerifyNoticesARemovedBlock) {
  change([](Transaction& store) { append(store, Halted{"h"}); });
  change([](Transaction& store) { store.journal().erase_block(Sequence{3}); });
  EXPECT_TRUE(fails_with(Fault::damaged, "chain is broken", [&] { verify(); }));
}

}  // namespace
}  // namespace redtag
