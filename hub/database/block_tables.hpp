#pragma once

#include "agent/protocol/ids.hpp"
#include "hub/database/sqlite.hpp"

namespace redtag::hub {

struct StoredBlock {
  std::uint64_t id = 0;
  Position previous{};
  Position end{};
  // Who delivered it first.
  std::string station{};
  std::string origin{};
  // The journal in force at its end.
  std::string journal{};
  Time received_at{};
  // On the last of a run of blocks that a batch brought: its signed head.
  std::string signed_batch{};
  // Its place in the order in which blocks were folded. Zero while it waits for the block before.
  std::uint64_t folded = 0;
  // It was folded although the hub lacks the block before.
  bool after_gap = false;
  // Set when another block already followed the same one: the journal in which that happened.
  std::string clash{};

  static auto fields(auto& self) {
    return std::tie(self.id, self.previous, self.end, self.station, self.origin, self.journal,
                    self.received_at, self.signed_batch, self.folded, self.after_gap, self.clash);
  }
};

// Where an event stands.
struct EventPlace {
  std::uint64_t block = 0;
  Sequence sequence{};

  static auto fields(auto& self) { return std::tie(self.block, self.sequence); }
};

class BlockTables : public Tables {
 public:
  using Tables::Tables;

  // Sets its id.
  void add(StoredBlock& block, std::string_view bytes);
  // From another database, with its id and without its bytes.
  void copy(const StoredBlock& block);
  void save(const StoredBlock& block);

  std::optional<StoredBlock> find(const Position& end);
  // These two throw Fault::damaged if it is missing.
  StoredBlock at(std::uint64_t id);
  std::string bytes(std::uint64_t id);
  std::vector<StoredBlock> following(const Position& end);

  // The folded block of that chain that reaches furthest, but not past `limit`.
  std::optional<StoredBlock> furthest(std::string_view origin, Sequence limit = kNoLimit);
  std::optional<StoredBlock> furthest_in_journal(std::string_view origin, std::string_view journal);
  // The unfolded blocks of that chain that end at `limit` or before, oldest first.
  std::vector<StoredBlock> waiting(std::string_view origin, Sequence limit);
  std::uint64_t last_folded();

  std::vector<StoredBlock> after_gaps(std::string_view station);
  // Where the gaps of that chain end, up to `limit`.
  std::vector<Position> gap_ends(std::string_view origin, Sequence limit);
  std::vector<StoredBlock> in_clashes(std::string_view station);
  bool has_clash(std::string_view journal);
  // The blocks that nothing from the same station follows.
  std::vector<StoredBlock> tips();
  // The unfolded ones, and then the rest in the order in which they were folded.
  void each(const Visit<StoredBlock>& visit);
  void each_of(std::string_view origin, const Visit<StoredBlock>& visit);

 private:
  static constexpr Sequence kNoLimit{INT64_MAX};
};

}  // namespace redtag::hub
