#include "agent/store/journal.hpp"

#include <utility>

namespace redtag {
namespace {

constexpr std::string_view kLossRows = "lost";

std::string loss_row(Sequence last) { return std::string(kLossRows) + key_of(last); }

}  // namespace

Journal::Journal(Tables& tables, JournalBuffers& buffers, const Position& head)
    : tables_(tables), buffers_(buffers), head_(head) {
  buffers_.open_block.clear();
}

void Journal::append(const Event& event) {
  buffers_.writer.append(buffers_.open_block, event);
  ++open_events_;
  // Sealing is a fifth of a record's cost, and needs nothing but the block, so another core can do
  // it while the next block fills.
  if (buffers_.open_block.size() >= kBlockTargetBytes)
    close_block(std::launch::async | std::launch::deferred);
}

void Journal::append(const Block& block) {
  tables_.append(TableId::journal, key_of(block.last()), block.bytes());
  head_ = block.end();
}

void Journal::close_block(std::launch where) {
  store_closed_block();
  std::swap(buffers_.open_block, buffers_.closed_block);
  buffers_.open_block.clear();
  closed_ = std::async(where, [previous = head_, events = std::string_view(buffers_.closed_block),
                               count = std::exchange(open_events_, 0)] {
    Sealed sealed{Block::seal(previous, events, count), {}};
    std::string_view bytes = sealed.bytes;
    sealed.end = Block::take(bytes).end();
    return sealed;
  });
}

void Journal::store_closed_block() {
  if (!closed_.valid()) return;
  const Sealed sealed = closed_.get();
  tables_.append(TableId::journal, key_of(sealed.end.sequence), sealed.bytes);
  head_ = sealed.end;
}

const Position& Journal::head() {
  if (open_events_ > 0) close_block(std::launch::deferred);
  store_closed_block();
  return head_;
}

std::optional<Block> Journal::block_with(Sequence sequence) {
  if (sequence > head_.sequence) head();
  auto row = tables_.first_from(TableId::journal, key_of(sequence));
  if (!row) return std::nullopt;
  const Block block = Block::take(row->value);
  // A damaged page can lead the search to an earlier block.
  const bool holds_it = block.first() <= sequence && sequence <= block.last();
  return holds_it ? std::optional(block) : std::nullopt;
}

void Journal::lose_until(const Position& end) {
  tables_.put(TableId::meta, loss_row(end.sequence), to_bytes(Loss{head(), end}));
  head_ = end;
}

std::optional<Loss> Journal::loss_with(Sequence sequence) {
  const auto row = tables_.first_from(TableId::meta, loss_row(sequence));
  if (!row || !row->key.starts_with(kLossRows)) return std::nullopt;
  const auto loss = from_bytes<Loss>(row->value);
  return loss.after.sequence < sequence ? std::optional(loss) : std::nullopt;
}

void Journal::erase(const Loss& loss) {
  tables_.erase(TableId::meta, loss_row(loss.until.sequence));
}

bool Journal::passes_through(const Position& position) {
  if (position == head()) return true;
  if (const auto loss = loss_with(position.sequence + 1)) return loss->after == position;
  const auto next = block_with(position.sequence + 1);
  return next && next->previous() == position;
}

Block Journal::needed_block(Sequence sequence) {
  const auto block = block_with(sequence);
  if (!block)
    fail(Fault::damaged, "the store is damaged: event {} is missing", number_of(sequence));
  return *block;
}

const JournalBuffers::Unpacked& Journal::unpacked_with(Sequence sequence) {
  for (std::size_t slot = 0; slot < buffers_.unpacked.size(); ++slot) {
    const JournalBuffers::Unpacked& kept = buffers_.unpacked[slot];
    if (sequence >= kept.first && sequence - kept.first < kept.lines.size()) {
      buffers_.newest = slot;
      return kept;
    }
  }
  const Block block = needed_block(sequence);
  buffers_.newest = 1 - buffers_.newest;
  JournalBuffers::Unpacked& fresh = buffers_.unpacked[buffers_.newest];
  fresh.lines.clear();
  fresh.first = block.first();
  fresh.events = block.unpack();
  for (std::string_view rest = fresh.events; !rest.empty();) fresh.lines.push_back(take_line(rest));
  return fresh;
}

void Journal::visit(Sequence sequence, const EventVisitor& visitor) {
  const JournalBuffers::Unpacked& block = unpacked_with(sequence);
  EventReader reader;
  visitor(reader.read(block.lines[static_cast<std::size_t>(sequence - block.first)]));
}

Sequence Journal::visit_block(Sequence from, const EventVisitor& visitor) {
  if (const auto loss = loss_with(from)) return loss->until.sequence;
  const Block block = needed_block(from);
  EventReader reader;
  block.for_each_event(reader, [&](const Event& event) {
    if (event.sequence >= from) visitor(event);
  });
  return block.last();
}

void Journal::erase_block(Sequence last) { tables_.erase(TableId::journal, key_of(last)); }

}  // namespace redtag
