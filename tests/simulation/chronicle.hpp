#pragma once

#include "agent/protocol/event.hpp"
#include "tests/simulation/paperwork.hpp"

namespace redtag::simulation {

// What some events, or a decision at the hub, say of one quarantine key.
struct EntryFacts {
  PaperNumbers sighted;
  // Those that a `carried` event counts.
  PaperNumbers carried;
  // How often it became a new entry.
  std::size_t openings = 0;
  bool escalated = false;
  bool dismissed = false;
  bool redriven = false;
  // In the order in which they were made.
  std::vector<Cards> corrections;
};

struct Facts {
  Cards scanned;
  std::map<std::string, EntryFacts> entries;
};

struct WrittenBlock {
  Position previous;
  Position end;
  std::string origin;
  std::string bytes;
  Facts facts{};
  // The hub has signed an ack of this block or of one after it.
  bool acked = false;
  // The hub had it, and was then restored from a backup that did not.
  bool lost_with_hub = false;
};

// All that really happened in a run, also in histories that nobody has any more.
struct Chronicle {
  explicit Chronicle(Stage& stage) : paperwork(stage) {}

  // Calls `visit` with the block that ends there, and then with each one before it.
  void walk_back(Position end, const auto& visit) {
    while (end != Position{}) {
      const auto found = blocks.find(end.hash);
      demand(found != blocks.end(), "no station wrote block {}", end.hash.hex());
      visit(found->second);
      end = found->second.previous;
    }
  }

  Paperwork paperwork;
  std::map<ChainHash, WrittenBlock> blocks;
  // The chains that were copied, or put back to an image.
  std::set<std::string> forked_origins;
  // The quarantine keys that a person has closed, anywhere.
  std::set<std::string> decided;
  // By nonce: "done", "failed" or "cancelled". Two histories may each have run it.
  std::map<std::string, std::set<std::string>> command_ends;
  // For each `resume` given at the hub, by its reason: the halt that the hub then showed, if any.
  std::map<std::string, std::string, std::less<>> halts_to_lift;
};

}  // namespace redtag::simulation
