#include "agent/store/ledger_index.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <iterator>

namespace redtag {
namespace {

constexpr std::uint64_t kBitsPerLine = 8;
constexpr std::uint64_t kMostFilteredLines = std::uint64_t{1} << 21U;
// Reading this many keys into the filter costs about as much as one search without it.
constexpr std::uint64_t kKeysPerSearch = 16;
// A transaction with no more than these is not bulk work.
constexpr std::uint64_t kFewSearches = 100;

std::uint64_t hash_in(std::string_view key) {
  std::uint64_t hash = 0;
  std::memcpy(&hash, key.substr(key.size() - sizeof hash).data(), sizeof hash);
  return hash;
}

}  // namespace

LedgerIndex::LedgerIndex(Tables& tables, LineFilter& filter, Sequence committed)
    : index_(tables, TableId::lines, TableId::recent_lines), filter_(filter) {
  if (filter_.covered != committed) filter_ = {.bloom = {}, .covered = committed};
}

void LedgerIndex::count_unfiltered_search() {
  if (++searches_ <= kFewSearches || has_erased_) return;
  const std::uint64_t lines = index_.size();
  if (++filter_.unfiltered_searches < lines / kKeysPerSearch) return;
  if (lines > kMostFilteredLines / 4 * 3) return;
  BloomFilter bloom(std::clamp(2 * lines, kMostFilteredLines / 32, kMostFilteredLines) *
                    kBitsPerLine);
  index_.each_key([&](std::string_view key) { bloom.add(hash_in(key)); });
  filter_.room = bloom.bits() / kBitsPerLine - lines;
  filter_.unfiltered_searches = 0;
  filter_.bloom = std::move(bloom);
}

std::optional<Sequence> LedgerIndex::find(const LineIdentity& line) {
  const std::string_view key = key_for(line);
  if (filter_.bloom.empty() && !index_.follows_all_stored(key)) count_unfiltered_search();
  return filter_.bloom.may_have(hash_in(key)) ? index_.find(key) : std::nullopt;
}

void LedgerIndex::add(const LineIdentity& line, Sequence event) {
  const std::string_view key = key_for(line);
  index_.add(key, event);
  filter_.bloom.add(hash_in(key));
  if (filter_.room > 0 && --filter_.room == 0) filter_.bloom = {};
}

void LedgerIndex::erase(const LineIdentity& line) {
  has_erased_ = true;
  index_.erase(key_for(line));
}

// LMDB keys end at 511 bytes and work orders need not. The length comes first so that WO-9 sorts
// before WO-10.
void LedgerIndex::start_key(std::string_view lead) {
  key_.clear();
  ByteWriter(key_).put(lead.substr(0, kMaxLeadBytes));
}

[[gnu::flatten]] std::string_view LedgerIndex::key_for(const LineIdentity& line) {
  XXH128_canonical_t hash{};
  XXH128_canonicalFromHash(&hash,
                           XXH3_128bits(line.normal_form().data(), line.normal_form().size()));
  start_key(line.lead());
  return key_.append(reinterpret_cast<const char*>(std::data(hash.digest)), sizeof hash.digest);
}

void LedgerIndex::each_led_by(std::string_view lead, const std::function<bool(Sequence)>& visit) {
  start_key(lead);
  index_.each_under(std::string(key_), visit);
}

}  // namespace redtag
