#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "agent/protocol/block.hpp"
#include "platform/files.hpp"

namespace redtag {

// The blocks that were found in a damaged file, and the choice of those that are its journal. There
// may be millions, so the list is a scratch file, and the memory it takes is the kernel's to
// reclaim.
class Catalogue {
 public:
  struct Found {
    Position previous;
    Position end;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    // Where the unbroken run of blocks that ends with this one begins.
    Position run_start{};
    // Whether that run touches the journal's known end, which proves it committed up to there. Once
    // it is chosen: whether this block is proven so.
    bool proven = false;
    bool chosen = false;
  };

  // `start` is where the journal begins, and `end` a place that it is known to have reached.
  Catalogue(const Path& scratch_folder, const Position& start, const std::optional<Position>& end);
  Catalogue(const Catalogue&) = delete;
  Catalogue& operator=(const Catalogue&) = delete;
  ~Catalogue();

  void add(const Block& block, std::uint64_t offset);
  // After the last `add`. Takes runs that contradict neither each other nor the known places: first
  // the one that is proven, then the one that follows the start, then the longest.
  void choose();
  // In order. Some are not chosen.
  std::span<Found> blocks() const { return blocks_; }
  Found& chosen_with(Sequence event) const;

 private:
  void write_out();
  void trace_runs();
  Found* ending_at(const Position& position) const;
  Found* best_run(Sequence after, Sequence before) const;

  Position start_;
  std::optional<Position> end_;
  File file_;
  std::string unwritten_;
  std::span<Found> blocks_;
};

}  // namespace redtag
