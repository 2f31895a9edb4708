#include "agent/store/index.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace redtag {
namespace {

constexpr std::uint64_t kKeysPerPage = 64;
// So few keys cost less in the settled table than on a detour through the recent one.
constexpr std::uint64_t kTooFewToGather = 4;

// With `added` keys to a commit, a recent table of this size costs as many pages to add to as to
// drain, which makes their sum the least.
std::uint64_t best_recent_size(std::uint64_t added, std::uint64_t settled) {
  return static_cast<std::uint64_t>(std::sqrt(static_cast<double>(added * settled) / 2));
}

}  // namespace

bool Index::follows_all_stored(std::string_view key) {
  if (!last_stored_) {
    last_stored_.emplace();
    for (const TableId table : {settled_, recent_}) {
      const auto row = tables_.last(table);
      if (row && row->key > *last_stored_) *last_stored_ = row->key;
    }
  }
  return key > *last_stored_;
}

std::optional<Sequence> Index::find(std::string_view key) {
  if (!rising_.empty() && key <= rising_.back().first) {
    if (const auto found = others_.find(key); found != others_.end()) return found->second;
    const auto found = std::ranges::lower_bound(rising_, key, {}, &Pending::first);
    if (found->first == key) return found->second;
  }
  if (follows_all_stored(key)) return std::nullopt;
  const auto settled = tables_.load<Sequence>(settled_, key);
  return settled ? settled : tables_.load<Sequence>(recent_, key);
}

void Index::each_under(std::string_view prefix, const std::function<bool(Sequence)>& visit) {
  flush();
  bool wanted = true;
  for (const TableId table : {settled_, recent_}) {
    tables_.scan(table, prefix, [&](const Row& row) {
      if (!wanted || !row.key.starts_with(prefix)) return false;
      wanted = visit(from_bytes<Sequence>(row.value));
      return wanted;
    });
  }
}

void Index::each_key(const std::function<void(std::string_view)>& visit) {
  flush();
  for (const TableId table : {settled_, recent_}) {
    tables_.scan(table, {}, [&](const Row& row) {
      visit(row.key);
      return true;
    });
  }
}

void Index::add(std::string_view key, Sequence sequence) {
  char* copy = static_cast<char*>(memory_.allocate(key.size(), 1));
  const Pending pending{{copy, key.copy(copy, key.size())}, sequence};
  if (rising_.empty() || key > rising_.back().first) {
    rising_.push_back(pending);
  } else {
    others_.insert(pending);
  }
  if (!follows_all_stored(key)) ++scattered_;
}

void Index::erase(std::string_view key) {
  flush();
  if (!tables_.erase(settled_, key)) tables_.erase(recent_, key);
}

std::uint64_t Index::size() {
  return tables_.rows(settled_) + tables_.rows(recent_) + rising_.size() + others_.size();
}

std::uint64_t Index::pages_to_write() {
  const std::uint64_t gathered = 2 * best_recent_size(scattered_, tables_.rows(settled_));
  return (rising_.size() + others_.size()) / kKeysPerPage +
         std::min(2 * scattered_, gathered / kKeysPerPage);
}

void Index::flush() {
  if (rising_.empty()) return;
  const bool gather = scattered_ > kTooFewToGather;
  const auto write = [&](const Pending& pending) {
    if (follows_all_stored(pending.first)) {
      tables_.append(settled_, pending.first, to_bytes(pending.second));
    } else {
      tables_.put(gather ? recent_ : settled_, pending.first, to_bytes(pending.second));
    }
  };
  // The last of the rising keys is the greatest of all.
  auto other = others_.begin();
  for (const Pending& rising : rising_) {
    for (; other != others_.end() && other->first < rising.first; ++other) write(*other);
    write(rising);
  }
  if (gather) drain_recent(scattered_);
  rising_.clear();
  others_.clear();
  last_stored_.reset();
  scattered_ = 0;
}

// The runs go round the keys like a clock hand, so each starts where the most have gathered.
void Index::drain_recent(std::uint64_t added) {
  const std::uint64_t best = best_recent_size(added, tables_.rows(settled_));
  const std::uint64_t recent = tables_.rows(recent_);
  if (recent <= best) return;

  const std::string hand_key = fmt::format("hand{}", static_cast<int>(recent_));
  std::string hand(tables_.get(TableId::meta, hand_key).value_or(""));
  for (std::uint64_t left = std::min(recent - best, added + added / 4); left > 0; --left) {
    auto row = tables_.first_from(recent_, hand);
    if (!row) row = tables_.first_from(recent_, {});
    if (!row) break;
    hand = row->key;
    const std::string value(row->value);
    tables_.erase(recent_, hand);
    tables_.put(settled_, hand, value);
  }
  tables_.put(TableId::meta, hand_key, hand);
}

}  // namespace redtag
