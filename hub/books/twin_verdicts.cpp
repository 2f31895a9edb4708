#include "hub/books/twin_verdicts.hpp"

namespace redtag::hub {

std::string TwinVerdicts::mark_of(const StoredBlock& block, const Scan& scan) {
  if (scan.held == Sequence{}) return {};
  const Digest digest = sha256({to_bytes(std::tie(block.origin, scan.held, scan.source.file,
                                                  scan.source.job, scan.line.record.line))});
  return {digest.data(), digest.size() / 2};
}

// Two histories may also each hold the same bytes under the same number, after they have parted.
bool TwinVerdicts::has_twin(std::uint64_t entry, const StoredBlock& block, const Scan& scan) {
  if (scan.held == Sequence{}) return false;
  for (const std::uint64_t other :
       database_.quarantine.blocks_with_mark(entry, mark_of(block, scan))) {
    const auto [shared, is_new] = shared_.try_emplace({other, block.id});
    if (is_new) shared->second = shared_up_to(database_.blocks.at(other).previous, block.previous);
    if (scan.held <= shared->second) return true;
  }
  return false;
}

// Where a gap hides the fork, the histories are taken to part as late as they can have.
Sequence TwinVerdicts::shared_up_to(Position one, Position other) {
  while (one != other) {
    if (one.sequence < other.sequence) std::swap(one, other);
    const auto block = database_.blocks.find(one);
    if (!block || block->folded == 0) break;
    one = block->previous;
  }
  return other.sequence;
}

}  // namespace redtag::hub
