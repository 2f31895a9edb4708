#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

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

  static auto fields(auto& self) { return std::tie(self.hash, self.tally); }
};

struct ExportManifest {
  std::string station_id;
  Anchor anchor;
};

struct ExportTrailer {
  Position end;
  // From an enrolled station: the signed head of a batch that spans the whole file.
  std::string signed_batch;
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
  // Set once `next` has returned nothing.
  const ExportTrailer& trailer() const { return trailer_; }

 private:
  std::string read_exactly(std::size_t size);
  Json read_frame(std::string_view start);

  Read read_;
  ExportManifest manifest_;
  ExportTrailer trailer_;
  Position position_;
  std::string block_;
};

}  // namespace redtag
