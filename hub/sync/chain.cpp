#include "hub/sync/chain.hpp"

#include <deque>

#include "hub/books/books.hpp"
#include "hub/commands/command_queue.hpp"
#include "hub/sync/station_view.hpp"
#include "platform/log.hpp"

namespace redtag::hub {
namespace {

bool is_folded(const StoredBlock& block) { return block.folded != 0; }

bool holds(Database& database, const Position& position) {
  return position == Position{} ||
         is_folded(database.blocks.find(position).value_or(StoredBlock{}));
}

// Folds blocks that one station delivered.
class Folding {
 public:
  Folding(Hub& hub, const std::string& station)
      : hub_(hub), books_(hub.database), station_(hub.database.stations.at(station)) {}

  void fold(StoredBlock& stored, const Block& block) {
    place(stored);
    books_.fold(stored, block, [&](const Event& event) {
      if (const auto* started = event.as<Started>()) stored.journal = started->journal;
      observe_event(station_, stored.origin, event);
      if (const auto* run = event.as<CommandRun>()) take_run(hub_, station_, stored.origin, *run);
    });
    blocks().save(stored);
    for (StoredBlock& next : blocks().following(stored.end)) {
      if (!std::exchange(next.after_gap, false)) continue;
      blocks().save(next);
    }
  }

  void finish() { hub_.database.stations.save(station_); }

 private:
  BlockTables& blocks() { return hub_.database.blocks; }

  void place(StoredBlock& stored) {
    stored.folded = blocks().last_folded() + 1;
    const StoredBlock before = blocks().find(stored.previous).value_or(StoredBlock{});
    if (is_folded(before)) {
      stored.journal = before.journal;
    } else {
      stored.after_gap = stored.previous != Position{};
      // A station that is online says for itself which chain is its own.
      const bool new_chain = !blocks().furthest(stored.origin);
      Tally& known = station_.tally;
      if (known.origin.empty() ||
          (new_chain && known.origin != stored.origin && !station_.online(hub_.clock.now()))) {
        Tally start;
        start.origin = stored.origin;
        start.journal = stored.journal;
        observe_chain(station_, std::move(start));
      }
    }

    const std::uint64_t after = number_of(stored.previous.sequence);
    if (stored.after_gap) {
      log(LogLevel::warning, "sync.gap",
          fmt::format("{} no longer holds what the hub lacks up to event {}", station_.id, after));
    }
    if (after > 0 && std::ranges::any_of(blocks().following(stored.previous), is_folded)) {
      stored.clash = stored.journal;
      log(LogLevel::warning, "sync.clash",
          fmt::format("{} has two histories after event {}; both are kept", station_.id, after));
    }
  }

  Hub& hub_;
  Books books_;
  EnrolledStation station_;
};

// Folds blocks that came early, and then those that waited for them. One that cannot be read stays
// unfolded, and is refused when its station sends it again.
void fold_waiting(Hub& hub, const std::vector<StoredBlock>& first) {
  Database& database = hub.database;
  for (std::deque<StoredBlock> queue(first.begin(), first.end()); !queue.empty();
       queue.pop_front()) {
    StoredBlock stored = database.blocks.at(queue.front().id);
    if (is_folded(stored)) continue;
    try {
      database.write([&] {
        Folding folding(hub, stored.station);
        with_block(database, stored, [&](const Block& block) { folding.fold(stored, block); });
        folding.finish();
      });
      for (StoredBlock& next : database.blocks.following(stored.end))
        queue.push_back(std::move(next));
    } catch (const Error& error) {
      if (error.fault() != Fault::malformed) throw;
      log(LogLevel::warning, "sync.unreadable", error.what());
    }
  }
}

std::vector<StoredBlock> store_blocks(Hub& hub, const std::string& station, const Batch& batch,
                                      std::string_view token, std::span<const HashedBlock> blocks) {
  std::vector<StoredBlock> all;
  for (const auto& [block, end] : blocks) {
    all.push_back(
        hub.database.blocks.find(end).value_or(StoredBlock{.previous = block.previous(),
                                                           .end = end,
                                                           .station = station,
                                                           .origin = batch.origin,
                                                           .journal = batch.journal,
                                                           .received_at = hub.clock.now()}));
  }
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (all[index].id != 0) continue;
    if (index + 1 == all.size() || all[index + 1].id != 0) all[index].signed_batch = token;
    hub.database.blocks.add(all[index], blocks[index].block.bytes());
  }
  return all;
}

Ack rewind_to_tip(Database& database, std::string_view origin, std::string_view journal) {
  auto tip = database.blocks.furthest_in_journal(origin, journal);
  if (!tip) tip = database.blocks.furthest(origin);
  return {.held = tip ? tip->end : Position{}, .rewind = true};
}

}  // namespace

Ack keep_batch(Hub& hub, const std::string& station, const Batch& batch, std::string_view token,
               std::span<const HashedBlock> blocks) {
  Database& database = hub.database;
  if (batch.origin.empty() || batch.origin == kHubName) {
    fail(Fault::malformed, "the batch does not name its own origin");
  }
  std::vector<StoredBlock> stored = store_blocks(hub, station, batch, token, blocks);

  const Position start = stored.front().previous;
  const bool follows = holds(database, start);
  // Blocks that lead into what the hub has folded lie in a gap, and make it smaller.
  if (follows || batch.anchor || std::ranges::any_of(stored, is_folded) ||
      std::ranges::any_of(database.blocks.following(batch.end), is_folded)) {
    if (!follows) fold_waiting(hub, database.blocks.waiting(batch.origin, start.sequence));
    Folding folding(hub, station);
    for (std::size_t index = 0; index < blocks.size(); ++index) {
      StoredBlock current = database.blocks.at(stored[index].id);
      if (!is_folded(current)) folding.fold(current, blocks[index].block);
    }
    folding.finish();
    for (const HashedBlock& each : blocks) fold_waiting(hub, database.blocks.following(each.end));
  }

  Ack ack = ack_for(database, batch.origin, batch.journal, batch.end);
  ack.round = batch.round;
  return ack;
}

Ack ack_for(Database& database, std::string_view origin, std::string_view journal,
            const Position& position) {
  Ack ack = holds(database, position) ? Ack{position} : rewind_to_tip(database, origin, journal);
  if (database.blocks.has_clash(journal)) ack.forked = journal;
  return ack;
}

Gap gap_before(Database& database, const StoredBlock& block) {
  const Sequence last = block.previous.sequence;
  // A block that ends at `last` itself is on another side of a fork.
  const auto before = database.blocks.furthest(block.origin, last - 1);
  return {(before ? before->end.sequence : Sequence{}) + 1, last};
}

std::optional<Position> gap_to_offer(Database& database, const Status& status) {
  if (status.acked != status.head) return std::nullopt;
  std::vector<Position> ends = database.blocks.gap_ends(status.origin, status.acked.sequence);
  if (ends.empty()) return std::nullopt;
  const Sequence anchor{Json::parse(status.report)["anchor"].number_or(Json::kMaxExact)};
  std::erase_if(ends, [&](const Position& end) { return end.sequence <= anchor; });
  if (ends.empty()) return std::nullopt;
  return ends[static_cast<std::size_t>(status.beat % ends.size())];
}

}  // namespace redtag::hub
