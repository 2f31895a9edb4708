#pragma once

#include "hub/books/queue.hpp"
#include "hub/core/hub.hpp"

// What each page of the console shows (docs/openapi.yaml). Each adds the members of one JSON
// object, sees one moment, and takes no lock that would keep a writer waiting.
namespace redtag::hub {

constexpr std::uint64_t kRowsOnAPage = 50;

void query_fleet(Hub& hub, JsonWriter& json);

// How many entries match, and their causes: the one that has waited longest first.
void query_causes(Hub& hub, const QueueFilter& filter, JsonWriter& json);
// A page of entries, oldest first. `after` is empty, or the key of an entry, which may be closed.
void query_queue(Hub& hub, const QueueFilter& filter, std::string_view after, JsonWriter& json);

// All that `show` gives, and what it takes to correct the entry.
void query_entry(Hub& hub, std::string_view key, JsonWriter& json);
// Changes whenever someone decides something about the entry, but not when it is merely seen again.
std::string entry_version(Database& database, const FleetEntry& entry);

struct AircraftQuery {
  // At least one of these.
  std::string tail{};
  std::string work_order{};
  // Only ledger lines below this one. Zero is the newest.
  std::uint64_t before = 0;
};
// What is open, which stations may know of more, and a page of ledger lines, newest first.
void query_aircraft(Hub& hub, const AircraftQuery& query, JsonWriter& json);

}  // namespace redtag::hub
