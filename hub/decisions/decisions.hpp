#pragma once

#include <span>

#include "hub/core/hub.hpp"

// What people decide about entries and ledger lines. Each takes effect at once, whatever the
// stations are doing, and gives `rows` its answer after the commit.
namespace redtag::hub {

// Who decides, and under which rules: by default, those of the station that read the record.
struct Decider {
  Signature signature{};
  std::optional<RuleSet> rules{};
};

// Returns false if the correction is invalid.
bool redrive(Hub& hub, std::string_view key, std::span<const Record> records,
             const Decider& decider, const Rows& rows);
// Adds what `redrive` would make of the records, and writes nothing.
void check_correction(Hub& hub, std::string_view key, std::span<const Record> records,
                      JsonWriter& json);
// Files the entry's record although it breaks the rules. The event is a `redriven` that lists the
// violations, and the line is marked as an override.
void accept_as_written(Hub& hub, std::string_view key, const Signature& signature,
                       const Rows& rows);
// Each open entry, unchanged. Nothing is written for one that still fails.
void redrive_all(Hub& hub, bool dry_run, const Decider& decider, const Rows& rows);
void dismiss(Hub& hub, std::string_view key, const Signature& signature, const Rows& rows);
// Chooses among an entry's corrections, by the number that `show` gives.
void settle(Hub& hub, std::string_view key, std::uint64_t correction, const Signature& signature,
            const Rows& rows);

// Replaces a ledger line. Returns false if the record is invalid.
bool supersede(Hub& hub, std::uint64_t line, const Record& record, const Decider& decider,
               const Rows& rows);
// Recalls a line, or makes it live again.
void set_standing(Hub& hub, std::uint64_t line, Standing standing, const Signature& signature,
                  const Rows& rows);

}  // namespace redtag::hub
