#pragma once

#include "agent/protocol/messages.hpp"
#include "hub/core/hub.hpp"

// What the hub knows of a station's present state: its status or its events, whichever is later.
namespace redtag::hub {

// Returns false for a status that is no news: a last will, a repeat or a replay.
bool observe_status(Hub& hub, EnrolledStation& station, const Status& status, bool retained);
void observe_event(EnrolledStation& station, std::string_view origin, const Event& event);
// From now on the station is the one that writes this chain, starting from `tally`.
void observe_chain(EnrolledStation& station, Tally tally);

// "scanning", "halted", what else its report says, or "unknown".
std::string state_of(const EnrolledStation& station);
// Whether nothing has been learned of it since its report.
bool report_is_current(const EnrolledStation& station);
// How many events it has reported that the hub does not have yet.
std::uint64_t events_to_come(Database& database, const EnrolledStation& station);
Time certificate_end_of(const EnrolledStation& station);
// A number in a station's report. One odd report must not hide the fleet, so anything else is
// nothing.
std::optional<double> figure_in(const Json& report, std::string_view key);

}  // namespace redtag::hub
