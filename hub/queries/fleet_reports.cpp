#include "agent/protocol/entry_report.hpp"
#include "hub/books/books.hpp"
#include "hub/queries/reports.hpp"
#include "hub/sync/chain.hpp"
#include "hub/sync/station_view.hpp"
#include "platform/crypto/certificate.hpp"

namespace redtag::hub {
namespace {

using Warnings = std::vector<std::string>;

void report_sync(JsonWriter& json, Database& database, const EnrolledStation& station,
                 Warnings& warnings) {
  const Tally& tally = station.tally;
  const Sequence synced =
      database.blocks.furthest(tally.origin).value_or(StoredBlock{}).end.sequence;
  json.text("origin", tally.origin).text("journal", tally.journal);
  json.number("sequence", number_of(tally.sequence)).number("synced", number_of(synced));
  json.number("unsynced", tally.sequence - std::min(synced, tally.sequence)).array("gaps");
  for (const StoredBlock& block : database.blocks.after_gaps(station.id)) {
    const Gap gap = gap_before(database, block);
    json.object().text("origin", block.origin).number("first", number_of(gap.first));
    json.number("last", number_of(gap.last)).end_object();
    warnings.push_back(fmt::format("events {} to {} are missing; `import` an export that has them",
                                   number_of(gap.first), number_of(gap.last)));
  }
  json.end_array().array("clashes");
  for (const StoredBlock& block : database.blocks.in_clashes(station.id)) {
    const std::uint64_t after = number_of(block.previous.sequence);
    json.object().text("journal", block.clash).number("after", after);
    json.text("at", format_time(block.received_at)).end_object();
    warnings.push_back(fmt::format(
        "two histories follow event {}, as after a clone or a restore; both are kept", after));
  }
  json.end_array();
}

void report_trust(JsonWriter& json, Hub& hub, const EnrolledStation& station, Warnings& warnings) {
  const Time end = certificate_end_of(station);
  const auto expiry = expiry_warning(end, hub.clock.now());
  json.text("certificate_ends", format_time(end));
  json.flag("certificate_expiring", expiry.has_value()).text("command_key", station.command_key);
  json.number("rejected", station.rejected);
  if (station.revoked) return;
  if (expiry) warnings.push_back(*expiry + "; see `renew`");
  if (!hub.keys.has(station.command_key))
    warnings.emplace_back("it trusts a key that the hub lacks");
  if (station.rejected > 0) {
    warnings.push_back(counted(station.rejected, "message") + " set aside; see `rejected`");
  }
}

void report_station(JsonWriter& json, Hub& hub, const EnrolledStation& station) {
  json.text("station_id", station.id).flag("online", station.online(hub.clock.now()));
  json.text("state", state_of(station)).flag("revoked", station.revoked);
  json.texts("groups", station.groups);
  if (station.heard_at != Time{}) json.text("last_heard", format_time(station.heard_at));
  report_halt(json, station);
  station.tally.counts.write(json);
  if (!station.tally.rules.empty()) json.text("rules", station.tally.rules.hex());
  json.number("last_command", station.last_command);
  json.number("pending_commands", hub.database.commands.count_pending(station.id));

  Warnings warnings;
  report_sync(json, hub.database, station, warnings);
  report_trust(json, hub, station, warnings);
  json.texts("warnings", warnings).raw("report", station.report);
}

// The members of a JSON object that we wrote, without its braces.
std::string_view members_of(std::string_view object) {
  return object.size() < 2 ? "" : object.substr(1, object.size() - 2);
}

}  // namespace

void report_halt(JsonWriter& json, const EnrolledStation& station) {
  if (const std::optional<Halt>& halt = station.tally.halt) {
    redtag::report_halt(json, *halt);
  } else if (const Json cause = Json::parse(station.report)["halt"]["cause"];
             cause && report_is_current(station)) {
    json.object("halt").text("cause", cause.text()).end_object();
  }
}

void list_stations(Hub& hub, const Rows& rows) {
  hub.database.read([&] {
    for (const EnrolledStation& station : hub.database.stations.all()) {
      rows([&](JsonWriter& json) { report_station(json, hub, station); });
    }
  });
}

void list_rejections(Hub& hub, const Rows& rows) {
  for (const Rejection& rejection : hub.database.stations.rejections()) {
    rows([&](JsonWriter& json) {
      json.number("number", rejection.id).text("at", format_time(rejection.at));
      json.text("topic", rejection.topic).text("reason", rejection.reason);
      json.number("size", rejection.size).bytes("start", rejection.start.bytes);
    });
  }
}

void report_command(JsonWriter& json, const QueuedCommand& command) {
  json.number("id", command.id).text("station_id", command.station).text("name", command.name);
  json.text("state", kCommandStateNames.of(command.state)).text("issuer", command.issuer);
  json.text_if_any("reason", command.reason).text("queued_at", format_time(command.queued_at));
  if (command.number != 0) json.number("number", command.number);
  if (command.cancelling) json.flag("cancel_requested", true);
  json.members(members_of(command.reply));
}

void list_trail(Hub& hub, const Rows& rows) {
  hub.database.blocks.each_of(kHubName, [&](const StoredBlock& stored) {
    with_block(hub.database, stored, [&](const Block& block) {
      const std::string events = block.unpack();
      for (std::string_view rest = events; !rest.empty();) {
        const std::string_view event = take_line(rest);
        rows([&](JsonWriter& json) { json.members(members_of(event)); });
      }
    });
  });
}

}  // namespace redtag::hub
