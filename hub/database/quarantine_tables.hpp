#pragma once

#include "agent/protocol/event.hpp"
#include "hub/database/block_tables.hpp"

namespace redtag::hub {

template <>
inline constexpr auto kStoredNames<EntryState> = kEntryStateNames;

// One quarantine key, for the whole fleet.
struct FleetEntry {
  std::uint64_t id = 0;
  QuarantineKey key{};
  EntryState state = EntryState::open;
  // Its corrections disagree, or it is said to be corrected and the hub lacks the correction.
  bool conflict = false;
  std::uint64_t seen_count = 0;
  std::uint64_t failed_corrections = 0;

  static auto fields(auto& self) {
    return std::tie(self.id, self.key, self.state, self.conflict, self.seen_count,
                    self.failed_corrections);
  }
};

// The record of an entry, as the station that saw it first judged it.
struct Evidence {
  std::uint64_t entry = 0;
  std::string station{};
  Moment quarantined_at{};
  RulesHash rules{};
  PageHash page{};
  std::string job{};
  Packed<std::vector<Violation>> violations{};
  std::string format{};
  Blob extracted{};
  Blob reading{};
  Blob payload{};

  Record record() const {
    return {.line = 1,
            .payload = payload.bytes,
            .format = format,
            .fields = extracted.bytes,
            .reading = reading.bytes};
  }

  static auto fields(auto& self) {
    return std::tie(self.entry, self.station, self.quarantined_at, self.rules, self.page, self.job,
                    self.violations, self.format, self.extracted, self.reading, self.payload);
  }
};

// An entry as one station has it.
struct Holding {
  std::uint64_t entry = 0;
  std::string origin{};
  std::string station{};
  EntryState state = EntryState::open;
  Sequence state_since{};
  std::uint64_t sightings = 0;
  // Sightings that the `carried` event at `carried_at` counts, and the hub has no events for.
  std::uint64_t missed = 0;
  std::uint64_t failed_corrections = 0;
  Sequence carried_at{};
  // The fleet has closed it and this station has not; and the command that says so, or zero.
  bool needs_close = false;
  std::uint64_t close_command = 0;

  static auto fields(auto& self) {
    return std::tie(self.entry, self.origin, self.station, self.state, self.state_since,
                    self.sightings, self.missed, self.failed_corrections, self.carried_at,
                    self.needs_close, self.close_command);
  }
  bool operator==(const Holding&) const = default;
};

// At most one correction of an entry is `filed`. A different one is `disputed` until it is settled.
enum class Ruling { filed, disputed, set_aside };
constexpr auto kRulingNames = names_for<Ruling>("filed", "disputed", "set_aside");
template <>
inline constexpr auto kStoredNames<Ruling> = kRulingNames;

struct Correction {
  std::uint64_t entry = 0;
  // From 1, within its entry.
  std::uint64_t number = 0;
  Ruling ruling{};
  std::string station{};
  EventPlace made{};
  Packed<LedgerFields> ledger_fields{};
  // As the ledger would show them.
  Packed<std::vector<std::string>> records{};
  // They break the rules, and a person accepted them as written.
  bool overridden = false;

  static auto fields(auto& self) {
    return std::tie(self.entry, self.number, self.ruling, self.station, self.made,
                    self.ledger_fields, self.records, self.overridden);
  }
};

class QuarantineTables : public Tables {
 public:
  using Tables::Tables;

  FleetEntry find_or_add(const QuarantineKey& key);
  void save(const FleetEntry& entry);
  FleetEntry at(std::uint64_t id);
  // At most two, which is enough to tell that a prefix is not unique.
  std::vector<FleetEntry> with_keys_between(const QuarantineKey& first, const QuarantineKey& last);
  // In the order in which the hub learned of them.
  void each(const Visit<FleetEntry>& visit);
  std::vector<FleetEntry> open_after(std::uint64_t id, std::uint64_t limit);
  std::uint64_t conflicts();

  std::optional<Evidence> evidence(std::uint64_t entry);
  void save(const Evidence& evidence);

  std::vector<Holding> holdings(std::uint64_t entry);
  void save(const Holding& holding);
  // Those that need a `close` and have none, or have one and no longer need it.
  std::vector<Holding> holdings_to_tell();

  void add_event(std::uint64_t entry, const EventPlace& place, bool sighting, std::string mark);
  // A mark is what the verdicts on one held record have in common.
  std::vector<std::uint64_t> blocks_with_mark(std::uint64_t entry, std::string mark);
  std::uint64_t count_events(std::uint64_t entry);
  Time first_received_at(std::uint64_t entry);
  std::uint64_t sightings_before(std::uint64_t entry, std::string_view origin, Sequence sequence);
  // All of its events that are not sightings, its first, and its latest `sightings`.
  std::vector<EventPlace> events(std::uint64_t entry, std::uint64_t sightings);

  std::vector<Correction> corrections(std::uint64_t entry);
  void save(const Correction& correction);
};

}  // namespace redtag::hub
