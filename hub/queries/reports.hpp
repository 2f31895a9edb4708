#pragma once

#include "hub/core/hub.hpp"

// What the hub knows, as JSON rows (docs/hub.md). Each report sees one moment.
namespace redtag::hub {

void list_stations(Hub& hub, const Rows& rows);
// Adds the member `halt`, if the station is halted.
void report_halt(JsonWriter& json, const EnrolledStation& station);
void list_rejections(Hub& hub, const Rows& rows);
void report_command(JsonWriter& json, const QueuedCommand& command);
// The hub's own events, as they were written.
void list_trail(Hub& hub, const Rows& rows);

struct EntryFilter {
  // An entry's state, "conflict" or "all". Empty is open and escalated.
  std::string state{};
  std::string station{};
};
void list_entries(Hub& hub, const EntryFilter& filter, const Rows& rows);
void show_entry(Hub& hub, std::string_view key, const Rows& rows);
std::string payload_of(Hub& hub, std::string_view key);
// Empty if the record came with no page.
PageHash page_of(Hub& hub, std::string_view key);

// The live lines; all of them if `ledger_key` is not given.
void list_ledger(Hub& hub, const std::optional<std::string>& ledger_key, const Rows& rows);
// Every filing and amendment after `cursor`, in order, each once.
void feed_ledger(Hub& hub, std::uint64_t cursor, const Rows& rows);
// Its last member is `record`.
void report_line(JsonWriter& json, const ListedLine& listed);
// What the feed calls a change to this standing.
std::string_view change_name(Standing standing);

}  // namespace redtag::hub
