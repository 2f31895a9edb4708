#include "agent/store/quarantine.hpp"

#include <algorithm>

namespace redtag {
namespace {

// The filter grows with the entries, so that it stays in the processor's cache while it can.
constexpr std::uint64_t kBitsPerEntry = 32;
constexpr std::uint64_t kFewestBits = std::uint64_t{1} << 16U;
constexpr std::uint64_t kMostBits = std::uint64_t{1} << 23U;
// Reading this many entries into the filter costs about as much as one lookup without it.
constexpr std::uint64_t kEntriesPerLookup = 8;
constexpr std::uint64_t kLookupsBeforeFilter = 1000;
constexpr std::uint64_t kEntriesPerPage = 16;

}  // namespace

Quarantine::Quarantine(Tables& tables, SightingFilter& filter, Sequence committed)
    : tables_(tables),
      keys_(tables, TableId::keys, TableId::recent_keys),
      filter_(filter),
      committed_(committed) {}

// Another process may have made entries since our last transaction.
void Quarantine::update_filter() {
  const std::uint64_t wanted =
      std::clamp(tables_.rows(TableId::entries) * kBitsPerEntry, kFewestBits, kMostBits);
  if (wanted > filter_.bloom.bits()) {
    filter_.bloom = BloomFilter(wanted);
    filter_.covered = {};
  }
  tables_.scan(TableId::entries, key_of(filter_.covered), [&](const Row& row) {
    filter_.bloom.add(from_bytes<std::uint64_t>(row.value));
    return true;
  });
  filter_.covered = committed_ + 1;
}

bool Quarantine::may_hold(std::uint64_t fingerprint) {
  if (filter_.bloom.empty() &&
      (++filter_.unfiltered_lookups < kLookupsBeforeFilter ||
       filter_.unfiltered_lookups < tables_.rows(TableId::entries) / kEntriesPerLookup)) {
    return true;
  }
  if (filter_.covered <= committed_) update_filter();
  return filter_.bloom.may_have(fingerprint);
}

NumberedEntry Quarantine::load(Sequence number) {
  auto entry = tables_.load<Entry>(TableId::entries, key_of(number));
  if (!entry) fail(Fault::damaged, "the store is damaged: entry {} is missing", number_of(number));
  return {number, std::move(*entry)};
}

std::optional<NumberedEntry> Quarantine::find(std::string_view payload, const PageHash& page) {
  if (!may_hold(entry_fingerprint(payload, page))) return std::nullopt;
  return find(quarantine_key(payload, page));
}

std::optional<NumberedEntry> Quarantine::find(const QuarantineKey& key) {
  const auto number = keys_.find(key.bytes());
  return number ? std::optional(load(*number)) : std::nullopt;
}

NumberedEntry Quarantine::named(std::string_view prefix) {
  const std::string hex = lower_case(prefix);
  const auto whole_bytes = from_hex(hex.substr(0, hex.size() / 2 * 2));
  std::vector<NumberedEntry> matches;
  if (whole_bytes && !hex.empty() && whole_bytes->size() <= Digest{}.size()) {
    keys_.each_under(*whole_bytes, [&](Sequence number) {
      NumberedEntry stored = load(number);
      if (stored.entry.key.hex().starts_with(hex)) matches.push_back(std::move(stored));
      return matches.size() < 2;
    });
  }
  if (matches.size() == 1) return matches.front();
  fail(Fault::not_found,
       matches.empty() ? fmt::runtime("no entry has the key {}; `redtag list` shows the keys")
                       : fmt::runtime("several keys start with {}; give more of the key"),
       shortened(prefix, 80));
}

void Quarantine::each_after(Sequence number,
                            const std::function<bool(const NumberedEntry&)>& visit) {
  tables_.scan(TableId::entries, key_of(number + 1), [&](const Row& row) {
    return visit({sequence_in(row.key), from_bytes<Entry>(row.value)});
  });
}

void Quarantine::each_later_event(Sequence number, const std::function<void(Sequence)>& visit) {
  const std::string prefix = key_of(number);
  tables_.scan(TableId::history, prefix, [&](const Row& row) {
    if (!row.key.starts_with(prefix)) return false;
    visit(sequence_in(row.key.substr(prefix.size())));
    return true;
  });
}

void Quarantine::fold_in(const Event& event, const QuarantineKey& key) {
  const bool quarantines = event.as<Scan>() != nullptr && evidence_in(event) != nullptr;
  std::optional<NumberedEntry> stored = quarantines ? std::nullopt : find(key);
  if (stored) {
    fold(event, stored->entry);
    tables_.put(TableId::entries, key_of(stored->number), to_bytes(stored->entry));
    tables_.put(TableId::history, key_of(stored->number) + key_of(event.sequence), {});
    if (stored->number - last_changed_ >= kEntriesPerPage) {
      last_changed_ = stored->number;
      pages_changed_ += 2;
    }
  } else if (evidence_in(event) != nullptr) {
    Entry entry;
    fold(event, entry);
    tables_.append(TableId::entries, key_of(event.sequence), to_bytes(entry));
    keys_.add(key.bytes(), event.sequence);
    filter_.bloom.add(entry.fingerprint);
  }
  // Otherwise a replay began at an anchor, and the entry is forgotten or has yet to be carried.
}

void Quarantine::forget_event(Sequence number, Sequence event) {
  tables_.erase(TableId::history, key_of(number) + key_of(event));
}

void Quarantine::forget(const NumberedEntry& stored) {
  const std::string prefix = key_of(stored.number);
  for (std::optional<Row> row;
       (row = tables_.first_from(TableId::history, prefix)) && row->key.starts_with(prefix);) {
    tables_.erase(TableId::history, std::string(row->key));
  }
  tables_.erase(TableId::entries, prefix);
  keys_.erase(stored.entry.key.bytes());
}

}  // namespace redtag
