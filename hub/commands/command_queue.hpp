#pragma once

#include "agent/protocol/commands.hpp"
#include "agent/protocol/messages.hpp"
#include "hub/commands/trail.hpp"

// The life of a command at the hub. All of these run inside a transaction.
namespace redtag::hub {

// What a `resume` names when the hub has seen no halt, so that it lifts none that came since.
constexpr std::string_view kNoHalt = "none";

// A station's id, "@GROUP" or "all". Throws Fault::not_found if that is no station, and
// Fault::refused for one that is revoked.
std::vector<EnrolledStation> stations_named(Database& database, std::string_view target);

// Queues a person's command, and notes it in the trail. Returns its id.
std::uint64_t queue_command(Hub& hub, Trail& trail, const std::string& station, CommandName name,
                            const Signature& signature, const Fill& args);
// Tells stations of the entries that the fleet has closed and they have not.
void queue_closes(Hub& hub);
// The same for those that a status names as open. Events alone do not show what a clone or a
// restored image has open: its chain has several histories, and a close may have run in another.
void queue_missed_closes(Hub& hub, const EnrolledStation& station, const Status& status);
// For a station that now trusts another key than it did: if that is an old one, sends it the
// newest.
void queue_missed_key(Hub& hub, const EnrolledStation& station);
// One that has been sent stays pending, until its station says which of the two it ran.
QueuedCommand cancel_command(Hub& hub, Trail& trail, std::uint64_t id, const Signature& signature);

// Does nothing to one that has a number: only its station can say what came of that.
void fail_unsent_command(Hub& hub, std::uint64_t id, std::string reason);

// Gives the command its number, unless it has one on the station's present chain.
void number_command(Hub& hub, const EnrolledStation& station, QueuedCommand& command);
// The command as it is published, or the `cancelled` that races it for its number.
std::string sign_command(Hub& hub, const EnrolledStation& station, const QueuedCommand& command,
                         bool cancelled);

// What a station says of a command, in a result or in its journal. The caller saves `station`.
void take_result(Hub& hub, EnrolledStation& station, const CommandResult& result);
void take_run(Hub& hub, EnrolledStation& station, std::string_view origin, const CommandRun& run);

}  // namespace redtag::hub
