#pragma once

#include <array>
#include <functional>
#include <future>
#include <optional>
#include <string>
#include <vector>

#include "agent/protocol/block.hpp"
#include "agent/protocol/event_writer.hpp"
#include "agent/store/lmdb.hpp"

namespace redtag {

using EventVisitor = std::function<void(const Event&)>;

// What a journal keeps from one transaction to the next, only to save work.
struct JournalBuffers {
  struct Unpacked {
    Sequence first{};
    std::string events;
    std::vector<std::string_view> lines;
  };

  // The two blocks last read from, which a failed commit must clear.
  std::array<Unpacked, 2> unpacked;
  std::size_t newest = 0;
  std::string open_block;
  std::string closed_block;
  EventWriter writer;
};

// Events that a salvage could not read: those between two places on the chain.
struct Loss {
  Position after;
  Position until;

  std::uint64_t events() const { return until.sequence - after.sequence; }
  static auto fields(auto& self) { return std::tie(self.after, self.until); }
};

// The chain of blocks, each under the sequence number of its last event.
class Journal {
 public:
  Journal(Tables& tables, JournalBuffers& buffers, const Position& head);

  void append(const Event& event);
  // For a block that was sealed elsewhere and follows the head.
  void append(const Block& block);
  void begin_at(const Position& anchor) { head_ = anchor; }
  void lose_until(const Position& end);
  // Seals the events appended so far, and returns the end of the chain.
  const Position& head();

  // The block that holds the event, unless it is freed or still to come. The block borrows from
  // the store until the next write.
  std::optional<Block> block_with(Sequence sequence);
  // The same, but throws Fault::damaged if it is not there.
  Block needed_block(Sequence sequence);
  // The recorded loss that the event is part of. Any other event that is not there is damage.
  std::optional<Loss> loss_with(Sequence sequence);
  // Whether a block that we hold ends or starts exactly there.
  bool passes_through(const Position& position);
  // Throws Fault::damaged if the event is not there.
  void visit(Sequence sequence, const EventVisitor& visitor);
  // Visits the events of the block that holds `from`, beginning there. Returns the last of them, or
  // passes over the loss that holds it.
  Sequence visit_block(Sequence from, const EventVisitor& visitor);

  void erase_block(Sequence last);
  void erase(const Loss& loss);

 private:
  struct Sealed {
    std::string bytes;
    Position end;
  };

  void close_block(std::launch where);
  void store_closed_block();
  const JournalBuffers::Unpacked& unpacked_with(Sequence sequence);

  Tables& tables_;
  JournalBuffers& buffers_;
  Position head_;
  std::uint32_t open_events_ = 0;
  // The block that follows `head_`, while it is being compressed and hashed.
  std::future<Sealed> closed_;
};

}  // namespace redtag
