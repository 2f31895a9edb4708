#pragma once

#include <functional>
#include <optional>

#include "agent/protocol/fold.hpp"
#include "agent/store/bloom_filter.hpp"
#include "agent/store/index.hpp"

namespace redtag {

// An entry's number is the sequence of the event that made it, so entries are stored oldest first.
struct NumberedEntry {
  Sequence number{};
  Entry entry;
};

// A Bloom filter over the entries' fingerprints. Any record may be a sighting, and without this
// each would need a SHA-256 and a lookup to find that it is not. It is built only for bulk work.
struct SightingFilter {
  BloomFilter bloom;
  // It knows every committed entry before this number.
  Sequence covered{};
  std::uint64_t unfiltered_lookups = 0;
};

class Quarantine {
 public:
  Quarantine(Tables& tables, SightingFilter& filter, Sequence committed);

  // The entry that this scan would be a sighting of.
  std::optional<NumberedEntry> find(std::string_view payload, const PageHash& page);
  std::optional<NumberedEntry> find(const QuarantineKey& key);
  // By the start of its key, in hex. Throws Fault::not_found unless exactly one entry has it.
  NumberedEntry named(std::string_view prefix);

  // Oldest first, while `visit` returns true. It must not change any entry.
  void each_after(Sequence number, const std::function<bool(const NumberedEntry&)>& visit);
  // The events about an entry that followed the one that made it, in order.
  void each_later_event(Sequence number, const std::function<void(Sequence)>& visit);

  void fold_in(const Event& event, const QuarantineKey& key);
  void forget_event(Sequence number, Sequence event);
  void forget(const NumberedEntry& stored);

  Index& keys() { return keys_; }
  std::uint64_t pages_to_write() { return keys_.pages_to_write() + pages_changed_; }

 private:
  NumberedEntry load(Sequence number);
  void update_filter();
  bool may_hold(std::uint64_t fingerprint);

  Tables& tables_;
  Index keys_;
  SightingFilter& filter_;
  Sequence committed_;
  Sequence last_changed_{};
  std::uint64_t pages_changed_ = 0;
};

}  // namespace redtag
