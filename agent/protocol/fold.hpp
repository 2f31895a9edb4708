#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "agent/protocol/event.hpp"
#include "agent/protocol/window.hpp"
#include "platform/json_writer.hpp"

// What the events add up to. These pure functions are the only code that changes it, on a station,
// at the hub and in `verify`.
namespace redtag {

// Counts by field name. Records choose their own keys, so past a limit new names share "(other)".
struct FieldCounts {
  struct Count {
    std::string field;
    std::uint64_t count = 0;

    static auto fields(auto& self) { return std::tie(self.field, self.count); }
    bool operator==(const Count&) const = default;
  };
  std::vector<Count> all;

  void add(std::string_view location);
  void write(JsonWriter& json, std::string_view key) const;

  static auto fields(auto& self) { return std::tie(self.all); }
  bool operator==(const FieldCounts&) const = default;
};

struct Counts {
  std::uint64_t accepted = 0;
  std::uint64_t duplicate = 0;
  // Sightings too.
  std::uint64_t quarantined = 0;
  // What still waits.
  std::uint64_t held = 0;
  // These two are not received: one is too large to take, and the other is not a record.
  std::uint64_t refused = 0;
  std::uint64_t skipped = 0;
  // The part of `quarantined` that broke no rule but was read with low confidence.
  std::uint64_t low_confidence = 0;
  std::uint64_t open_entries = 0;
  FieldCounts violations;
  FieldCounts coercions;

  std::uint64_t received() const { return accepted + duplicate + quarantined + held; }
  void write(JsonWriter& json) const;

  static auto fields(auto& self) {
    return std::tie(self.accepted, self.duplicate, self.quarantined, self.held, self.refused,
                    self.skipped, self.low_confidence, self.open_entries, self.violations,
                    self.coercions);
  }
  bool operator==(const Counts&) const = default;
};

struct Halt {
  std::string id;
  std::string cause;
  std::string by;
  Moment at;

  static auto fields(auto& self) { return std::tie(self.id, self.cause, self.by, self.at); }
  bool operator==(const Halt&) const = default;
};

// The state of a whole station after an event.
struct Tally {
  Sequence sequence{};
  std::string journal;
  // The first journal of this chain. It differs from `journal` after a clone or a restore.
  std::string origin;
  Counts counts;

  // What is in force, and what the station's own configuration last asked for. They differ after a
  // command, which stands until that configuration changes.
  RulesHash rules;
  RulesHash configured_rules;
  Policy policy;
  Policy configured_policy;
  // Every choice of ledger fields that has filed a line, so that new rules find the old lines.
  std::vector<LedgerFields> ledger_fields;

  std::optional<Halt> halt;
  Window window;
  // How many more records stay out of the window.
  std::uint64_t ignore_rate = 0;
  // Every record that still waits comes after this event.
  Sequence held_after{};

  std::uint64_t last_command = 0;
  Time last_trusted_time{};

  static auto fields(auto& self) {
    return std::tie(self.sequence, self.journal, self.origin, self.counts, self.rules,
                    self.configured_rules, self.policy, self.configured_policy, self.ledger_fields,
                    self.halt, self.window, self.ignore_rate, self.held_after, self.last_command,
                    self.last_trusted_time);
  }
  bool operator==(const Tally&) const = default;
};

// One quarantined record. Its bytes stay in the journal.
struct Entry {
  // A quick hash of the payload and page, to rule out a sighting without computing a key.
  std::uint64_t fingerprint = 0;
  QuarantineKey key;
  EntryState state = EntryState::open;
  std::uint64_t seen_count = 0;
  std::uint64_t failed_corrections = 0;
  // The event that holds its bytes, and the latest event about it.
  Sequence evidence{};
  Sequence latest{};
  Moment quarantined_at;
  PageHash page;
  std::string job;
  std::vector<Violation> violations;
  // The correction that closed it, if one did on this station.
  CorrectionId correction;

  static auto fields(auto& self) {
    return std::tie(self.fingerprint, self.key, self.state, self.seen_count,
                    self.failed_corrections, self.evidence, self.latest, self.quarantined_at,
                    self.page, self.job, self.violations, self.correction);
  }
  bool operator==(const Entry&) const = default;
};

std::uint64_t entry_fingerprint(std::string_view payload, const PageHash& page);

void fold(const Event& event, Counts& counts);
void fold(const Event& event, Tally& tally);
// `entry` is the one that entry_key_of(event) names, or a new one.
void fold(const Event& event, Entry& entry);

}  // namespace redtag
