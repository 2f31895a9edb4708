#pragma once

#include <cstdint>

#include "agent/store/store.hpp"

namespace redtag {

// A check of the whole store, a few blocks at a time, so that intake goes on between its steps.
// It follows the chain, folds every event again, and compares the result with the tables. That
// reads every row, and so checks every checksum.
struct Verification {
  Sequence anchor{};
  // How far it has come, and what the events so far add up to.
  Anchor reached;
  std::uint64_t lines = 0;
  std::uint64_t entries = 0;
  std::uint64_t later_events = 0;
  std::uint64_t lost_events = 0;

  // Returns whether it is done. Throws Fault::damaged at the first thing that is wrong.
  bool advance(Transaction& store, std::uint64_t events = 8000);

  static auto fields(auto& self) {
    return std::tie(self.anchor, self.reached, self.lines, self.entries, self.later_events,
                    self.lost_events);
  }
};

}  // namespace redtag
