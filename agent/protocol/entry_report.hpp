#pragma once

#include <span>

#include "agent/protocol/fold.hpp"

// How entries and halts appear in replies, on a station and at the hub alike.
namespace redtag {

// Adds the member `key` and, if the clock was in doubt, `<key>_untrusted`.
void report_moment(JsonWriter& json, std::string_view key, const Moment& moment);

// Adds the member `halt`.
void report_halt(JsonWriter& json, const Halt& halt);

// Adds the members `error_locations` and `errors`.
void report_violations(JsonWriter& json, std::span<const Violation> violations);

// Adds the members that `list` and `show` have in common.
void report_entry(JsonWriter& json, const Entry& entry);

// Adds the members that give a record's bytes, and what was extracted from them.
void report_record(JsonWriter& json, const Record& record);

// Adds the member `candidates`: what each misread value may have been, for a person to pick.
void report_candidates(JsonWriter& json, const RuleSet& rules, const Record& record);

// Adds the members of one step in an entry's history.
void report_history(JsonWriter& json, const Event& event);

}  // namespace redtag
