#pragma once

#include "agent/operations/operation.hpp"

// docs/api.md gives each operation's arguments and rows.
namespace redtag {

// state.cpp
void step_status(Step& step);
void step_gate(Step& step);
void step_rules(Step& step);
void step_halt(Step& step);
void step_resume(Step& step);
// The members of the row of `status`, and of the one for a folder that has no store.
void report_status(JsonWriter& json, Station& station, Desk& desk);
void report_no_store(JsonWriter& json, const Config& config);
// The members `state` and `halt`.
void report_state(JsonWriter& json, const Station& station, Desk& desk);

// queue.cpp
void step_list(Step& step);
void step_show(Step& step);

// corrections.cpp
void step_redrive(Step& step);
void step_redrive_all(Step& step);
void step_redrive_preview(Step& step);
void step_dismiss(Step& step);
// For counting the rows of a bulk re-drive without parsing them.
bool is_committed_row(std::string_view row);

// history.cpp
void step_ledger(Step& step);
void step_verify(Step& step);
void step_export(Step& step);
void step_ack(Step& step);
// The members that `verify` gives for a store and for an exported file alike.
void report_verified(JsonWriter& json, Sequence anchor, const Anchor& reached,
                     std::uint64_t lost_events);

}  // namespace redtag
