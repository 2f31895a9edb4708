#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agent/protocol/block.hpp"
#include "agent/protocol/fold.hpp"

// A journal as a portable file: a manifest, the blocks as they are stored, and a trailer. Like a
// block's header, manifest and trailer are zstd skippable frames, so `zstd -d` prints the events.
namespace redtag {

// Where what a station still holds begins, and what the freed events added up to.
struct Anchor {
  ChainHash hash;
  Tally tally;

  Position position() const { return {tally.sequence, hash}; }
  // For events that are lost, and so add up to nothing.
  void pass_over(const Position& end) {
    tally.sequence = end.sequence;
    hash = end.hash;
  }

  static auto fields(auto& self) { return std::tie(self.hash, self.tally); }
};

struct ExportManifest {
  std::string station_id;
  Anchor anchor;
};

// Ends a run of blocks. A file has one run, and one more for each loss that a salvage recorded.
struct ExportTrailer {
  Position end;
  // From an enrolled station: the signed head of a batch that spans the run.
  std::string signed_batch;
  // Where the lost events that follow end, and the next run begins.
  std::optional<Position> lost_until{};
};

std::string export_frame(const ExportManifest& manifest);
std::string export_frame(const ExportTrailer& trailer);

// Reads an exported file from start to end, checking its chain. Every method throws
// Fault::malformed or Fault::newer.
class ExportReader {
 public:
  // Returns the next `size` bytes, or fewer at the end.
  using Read = std::function<std::string(std::size_t size)>;

  explicit ExportReader(Read read);

  const ExportManifest& manifest() const { return manifest_; }
  // The block borrows from this reader until the next call. After the last one, the file is whole.
  std::optional<Block> next();
  // Those that `next` has passed.
  const std::vector<ExportTrailer>& trailers() const { return trailers_; }
  std::uint64_t lost_events() const { return lost_events_; }
  // The last of all, once `next` has returned nothing.
  const ExportTrailer& trailer() const { return trailers_.back(); }

 private:
  std::string read_exactly(std::size_t size);
  Json read_frame(std::string_view start);
  void read_trailer();

  Read read_;
  ExportManifest manifest_;
  std::vector<ExportTrailer> trailers_;
  Position position_;
  std::uint64_t lost_events_ = 0;
  std::string block_;
};

}  // namespace redtag
