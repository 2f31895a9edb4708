#include "hub/commands/command_queue.hpp"

#include "hub/books/quarantine.hpp"
#include "platform/crypto/certificate.hpp"
#include "platform/log.hpp"

namespace redtag::hub {
namespace {

// Base64 makes it a third larger, and it must fit in a token.
constexpr std::size_t kMaxArgumentBytes = kMaxTokenBytes / 4 * 3 - 16'384;

bool is(const QueuedCommand& command, CommandName name) {
  return command.name == kCommandNames.of(name);
}

QueuedCommand add_command(Hub& hub, const std::string& station, CommandName name,
                          const Signature& signature, const Fill& args) {
  QueuedCommand command{.station = station,
                        .nonce = to_hex(random_bytes(12)),
                        .name = std::string(kCommandNames.of(name)),
                        .issuer = std::string(signature.by),
                        .reason = std::string(signature.reason),
                        .queued_at = hub.clock.now(),
                        .args = json_object(args)};
  if (command.args.size() > kMaxArgumentBytes) fail(Fault::refused, "the command is too large");
  if (hub.database.stations.at(station).revoked) command.state = CommandState::cancelled;
  hub.database.commands.add(command, name == CommandName::halt || name == CommandName::resume);
  return command;
}

std::uint64_t add_close(Hub& hub, const std::string& station, const FleetEntry& entry) {
  const auto args = [&](JsonWriter& json) {
    json.text("key", entry.key.hex()).text("state", kEntryStateNames.of(entry.state));
  };
  const Signature signature{kHubName, "settled at the hub or on another station"};
  return add_command(hub, station, CommandName::close, signature, args).id;
}

// Its number will not run it. It takes another, unless it was cancelled meanwhile.
void give_up_number(Hub& hub, QueuedCommand& command) {
  command.state = command.cancelling ? CommandState::cancelled : CommandState::queued;
  command.number = 0;
  hub.database.commands.save(command);
}

void finish_command(Hub& hub, EnrolledStation& station, QueuedCommand& command, bool cancelled,
                    const CommandReply& reply) {
  const bool done = reply.outcome == CommandOutcome::done;
  command.state = done ? CommandState::done : CommandState::failed;
  if (cancelled) command.state = CommandState::cancelled;
  command.reply = reply.json();
  hub.database.commands.save(command);
  if (command.state != CommandState::done) return;

  if (is(command, CommandName::trust_key)) {
    station.command_key = PublicKey::from_pem(Json::parse(command.args)["public_key"].text()).id();
  } else if (is(command, CommandName::set_certificate)) {
    // The station may have been given a new key since.
    const Certificate renewed =
        Certificate::from_pem(Json::parse(command.args)["certificate"].text());
    if (renewed.public_key() == Certificate::from_pem(station.certificate).public_key()) {
      station.certificate = renewed.pem();
    }
  }
}

// A resume that was queued behind a halt could not name it then.
void name_own_halt(Hub& hub, QueuedCommand& resume) {
  const Json args = Json::parse(resume.args);
  const auto halt = hub.database.commands.before(resume);
  if (args["halt_id"].text_or() != kNoHalt || !halt || !is(*halt, CommandName::halt) ||
      halt->state != CommandState::done) {
    return;
  }
  for (const Json& row : Json::parse(halt->reply)["rows"].elements()) {
    if (!row["changed"].flag_or()) continue;
    resume.args = json_object([&](JsonWriter& json) {
      json.text("halt_id", row["halt"]["id"].text_or(kNoHalt));
      json.number("ignore_rate", args["ignore_rate"].number_or(0));
    });
  }
}

}  // namespace

std::vector<EnrolledStation> stations_named(Database& database, std::string_view target) {
  if (target != "all" && !target.starts_with('@')) {
    EnrolledStation station = database.stations.at(target);
    if (station.revoked) fail(Fault::refused, "station {} is revoked", station.id);
    return {std::move(station)};
  }
  std::vector<EnrolledStation> stations = database.stations.all();
  std::erase_if(stations, [&](const EnrolledStation& station) {
    return station.revoked ||
           (target != "all" && std::ranges::count(station.groups, target.substr(1)) == 0);
  });
  if (stations.empty()) {
    fail(Fault::not_found, "no station is enrolled{}",
         target == "all" ? "" : fmt::format(" in group {}", target.substr(1)));
  }
  return stations;
}

std::uint64_t queue_command(Hub& hub, Trail& trail, const std::string& station, CommandName name,
                            const Signature& signature, const Fill& args) {
  const QueuedCommand command = add_command(hub, station, name, signature, args);
  trail.note("command_queued", signature, [&](JsonWriter& json) {
    json.text("station_id", station).number("command", command.id).text("name", command.name);
    // A rule set stands in the trail once, however many stations get it.
    if (name != CommandName::set_rules) json.raw("args", command.args);
  });
  return command.id;
}

void queue_closes(Hub& hub) {
  Database& database = hub.database;
  for (Holding& holding : database.quarantine.holdings_to_tell()) {
    if (holding.needs_close) {
      holding.close_command =
          add_close(hub, holding.station, database.quarantine.at(holding.entry));
    } else {
      QueuedCommand close = database.commands.at(std::exchange(holding.close_command, 0));
      if (close.state == CommandState::queued) close.state = CommandState::cancelled;
      database.commands.save(close);
    }
    database.quarantine.save(holding);
  }
}

void queue_missed_closes(Hub& hub, const EnrolledStation& station, const Status& status) {
  // A close that is on its way, or that ran after this status, is not missed.
  if (status.open.empty() || status.last_command != station.last_command ||
      hub.database.commands.first_pending(station.id)) {
    return;
  }
  for (const std::string& start : status.open) {
    const std::vector<FleetEntry> entries = entries_starting_with(hub.database, start);
    if (entries.size() == 1 && is_closed(entries[0].state)) add_close(hub, station.id, entries[0]);
  }
}

void queue_missed_key(Hub& hub, const EnrolledStation& station) {
  const PublicKey newest = hub.keys.newest().public_key();
  if (station.command_key == newest.id() || !hub.keys.has(station.command_key)) return;
  const auto earlier =
      hub.database.commands.named(station.id, kCommandNames.of(CommandName::trust_key));
  if (std::ranges::any_of(earlier, &QueuedCommand::pending)) return;
  add_command(hub, station.id, CommandName::trust_key, {kHubName, "it went back to an old key"},
              [&](JsonWriter& json) { json.text("public_key", newest.pem()); });
}

QueuedCommand cancel_command(Hub& hub, Trail& trail, std::uint64_t id, const Signature& signature) {
  QueuedCommand command = hub.database.commands.at(id);
  if (command.state == CommandState::cancelled) return command;
  if (!command.pending()) {
    fail(Fault::refused, "command {} has already run on {}", id, command.station);
  }
  command.cancelling = true;
  if (command.state == CommandState::queued) command.state = CommandState::cancelled;
  hub.database.commands.save(command);
  trail.note("command_cancelled", signature, [&](JsonWriter& json) {
    json.text("station_id", command.station).number("command", id);
  });
  return command;
}

void fail_unsent_command(Hub& hub, std::uint64_t id, std::string reason) {
  QueuedCommand command = hub.database.commands.at(id);
  if (command.state != CommandState::queued) return;
  CommandReply reply;
  reply.outcome = CommandOutcome::failed;
  reply.error = std::move(reason);
  command.state = CommandState::failed;
  command.reply = reply.json();
  hub.database.commands.save(command);
}

void number_command(Hub& hub, const EnrolledStation& station, QueuedCommand& command) {
  if (command.state == CommandState::sent && command.origin != station.tally.origin) {
    give_up_number(hub, command);
  }
  if (command.state != CommandState::queued) return;
  if (is(command, CommandName::resume)) name_own_halt(hub, command);
  command.state = CommandState::sent;
  command.number = station.last_command + 1;
  command.origin = station.tally.origin;
  hub.database.commands.save(command);
}

std::string sign_command(Hub& hub, const EnrolledStation& station, const QueuedCommand& command,
                         bool cancelled) {
  const SignedCommand wire{
      .number = command.number,
      .name = cancelled ? std::string(kCommandNames.of(CommandName::cancelled)) : command.name,
      .issuer = command.issuer,
      .reason = command.reason,
      .args = cancelled ? Json() : Json::parse(command.args),
      .origin = command.origin,
      .nonce = command.nonce};
  return wire.sign(station.id, hub.keys.named(station.command_key));
}

void take_result(Hub& hub, EnrolledStation& station, const CommandResult& result) {
  const bool ran = result.reply.outcome != CommandOutcome::unexpected;
  if (ran) station.last_command = std::max(station.last_command, result.last_command);
  auto command = hub.database.commands.first_pending(station.id);
  if (!command) return;
  const bool repeated = ran && result.nonce == command->nonce;
  if (!repeated && command->number != result.number) return;
  command->number = result.number;

  const auto names = [&](bool cancelled) {
    return message_hash(sign_command(hub, station, *command, cancelled)) == result.command_hash;
  };
  const bool cancelled = (repeated || command->cancelling) && names(true);
  const bool ours = repeated || cancelled || names(false);
  if (ran && ours) return finish_command(hub, station, *command, cancelled, result.reply);
  if (!ran && !ours) return;
  if (!ran) station.last_command = result.last_command;
  give_up_number(hub, *command);
}

void take_run(Hub& hub, EnrolledStation& station, std::string_view origin, const CommandRun& run) {
  try {
    // By its nonce, a hub that was restored from a backup knows a command that it has since sent.
    const SignedCommand wire = SignedCommand::from(Envelope::reopen(run.command));
    auto command = hub.database.commands.with_nonce(wire.nonce);
    if (!command || command->station != station.id || !command->reply.empty()) return;
    command->number = run.number;
    command->origin = origin;
    finish_command(hub, station, *command, wire.name != command->name,
                   CommandReply::from(Json::parse(run.result)));
  } catch (const Error& error) {
    // The event is evidence all the same, and must not hold up the journal.
    if (error.fault() != Fault::malformed && error.fault() != Fault::newer) throw;
    log(LogLevel::warning, "command.unreadable", fmt::format("{}: {}", station.id, error.what()));
  }
}

}  // namespace redtag::hub
