#include "agent/salvage/catalogue.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <tuple>
#include <vector>

#include "platform/error.hpp"

namespace redtag {
namespace {

using Found = Catalogue::Found;

constexpr std::size_t kCatalogueWriteBytes = std::size_t{64} * 1024;
constexpr Sequence kNoLimit{UINT64_MAX};

Sequence last_of(const Found& block) { return block.end.sequence; }

}  // namespace

Catalogue::Catalogue(const Path& scratch_folder, const Position& start,
                     const std::optional<Position>& end)
    : start_(start), end_(end), file_(File::scratch(scratch_folder)) {}

Catalogue::~Catalogue() {
  if (!blocks_.empty()) munmap(blocks_.data(), blocks_.size_bytes());
}

void Catalogue::add(const Block& block, std::uint64_t offset) {
  const Found found{block.previous(), block.end(), offset, block.bytes().size()};
  if (block.first() <= start_.sequence) return;
  unwritten_.append(reinterpret_cast<const char*>(&found), sizeof found);
  if (unwritten_.size() >= kCatalogueWriteBytes) write_out();
}

void Catalogue::write_out() {
  file_.write(unwritten_);
  unwritten_.clear();
}

Found* Catalogue::ending_at(const Position& position) const {
  for (auto block = std::ranges::lower_bound(blocks_, position.sequence, {}, last_of);
       block != blocks_.end() && last_of(*block) == position.sequence; ++block) {
    if (block->end == position) return &*block;
  }
  return nullptr;
}

void Catalogue::trace_runs() {
  std::ranges::sort(blocks_, {}, last_of);
  for (Found& block : blocks_) {
    const Found* before = ending_at(block.previous);
    block.run_start = before != nullptr ? before->run_start : block.previous;
    block.proven =
        block.end == end_ || block.previous == end_ || (before != nullptr && before->proven);
  }
}

// Of the runs that leave at least one event between themselves and both limits. A run that met a
// chosen one would be part of it, were it not from a commit that never ended.
Found* Catalogue::best_run(Sequence after, Sequence before) const {
  const auto rank = [&](const Found& tip) {
    return std::tuple(tip.proven, tip.run_start == start_, last_of(tip) - tip.run_start.sequence);
  };
  Found* best = nullptr;
  for (auto tip = std::ranges::upper_bound(blocks_, after, {}, last_of);
       tip != blocks_.end() && last_of(*tip) < before; ++tip) {
    const Position& from = tip->run_start;
    const bool fits = from.sequence > after || (from == start_ && after == start_.sequence);
    const bool passes_end =
        end_ && from.sequence <= end_->sequence && end_->sequence <= last_of(*tip);
    if (!fits || (passes_end && !tip->proven)) continue;
    if (best == nullptr || rank(*tip) > rank(*best)) best = &*tip;
  }
  return best;
}

void Catalogue::choose() {
  write_out();
  const auto size = static_cast<std::size_t>(file_.size());
  if (size == 0) return;
  void* map = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.descriptor(), 0);
  if (map == MAP_FAILED) fail_system("cannot map the list of blocks", errno);
  blocks_ = {static_cast<Found*>(map), size / sizeof(Found)};
  trace_runs();

  for (std::vector<std::pair<Sequence, Sequence>> open{{start_.sequence, kNoLimit}};
       !open.empty();) {
    const auto [after, before] = open.back();
    open.pop_back();
    Found* const tip = best_run(after, before);
    if (tip == nullptr) continue;
    for (Found* block = tip; block != nullptr; block = ending_at(block->previous)) {
      block->chosen = true;
      block->proven = tip->proven && block->end.sequence <= end_->sequence;
    }
    open.emplace_back(after, tip->run_start.sequence);
    open.emplace_back(last_of(*tip), before);
  }
}

Found& Catalogue::chosen_with(Sequence event) const {
  return *std::ranges::find_if(
      blocks_, [&](const Found& block) { return block.chosen && last_of(block) >= event; });
}

}  // namespace redtag
