#include <thread>

#include "hub/cli/commands.hpp"
#include "hub/cli/fleet_views.hpp"
#include "hub/cli/orders.hpp"
#include "hub/commands/command_queue.hpp"
#include "hub/queries/reports.hpp"
#include "hub/trust/authority.hpp"

namespace redtag::hub {
namespace {

constexpr Milliseconds kBetweenLooks{20};

bool leaves_halted(const QueuedCommand& command) {
  if (command.name != kCommandNames.of(CommandName::resume)) return false;
  const auto rows = Json::parse(command.reply)["rows"].elements();
  return !rows.empty() && rows.back()["state"].text_or() == "halted";
}

int run_stations(Office& office) {
  office.print(view_station, [&](const Rows& rows) { list_stations(office.hub, rows); });
  if (office.output.rows_printed() == 0) office.output.say("No station is enrolled.");
  for (const std::string& warning : certificate_warnings(office.hub)) office.output.warn(warning);
  return kExitDone;
}

int run_rejected(Office& office) {
  office.print(view_rejection, [&](const Rows& rows) { list_rejections(office.hub, rows); });
  if (office.output.rows_printed() == 0) office.output.say("No message has been set aside.");
  return kExitDone;
}

int run_command(Office& office) {
  const Arguments& arguments = office.arguments;
  if (arguments.has("group") == arguments.has("NAME")) {
    fail(Fault::usage, "give TARGET and NAME, or --group and NAME");
  }
  const std::string first = arguments.text("TARGET");
  return follow_commands(office, arguments.has("group")
                                     ? queue_order(office, '@' + arguments.text("group"), first)
                                     : queue_order(office, first, arguments.text("NAME")));
}

int run_commands(Office& office) {
  const std::string station = office.arguments.text("station");
  if (!station.empty()) office.hub.database.stations.at(station);
  office.print(view_command, [&](const Rows& rows) {
    office.hub.database.commands.each([&](const QueuedCommand& command) {
      if (!station.empty() && command.station != station) return;
      if (!command.pending() && !office.arguments.has("all")) return;
      rows([&](JsonWriter& json) { report_command(json, command); });
    });
  });
  if (office.output.rows_printed() == 0) office.output.say("No commands.");
  return kExitDone;
}

std::vector<QueuedCommand> await_results(Office& office, const std::vector<std::uint64_t>& ids,
                                         std::uint64_t seconds) {
  const Clock& clock = office.hub.clock;
  const Milliseconds deadline =
      clock.uptime() + std::chrono::seconds(std::min<std::uint64_t>(seconds, UINT32_MAX));
  std::vector<QueuedCommand> commands;
  for (const std::uint64_t id : ids) {
    QueuedCommand& command = commands.emplace_back(office.hub.database.commands.at(id));
    while (command.pending() && clock.uptime() < deadline) {
      std::this_thread::sleep_for(kBetweenLooks);
      command = office.hub.database.commands.at(id);
    }
  }
  office.print(view_command, [&](const Rows& rows) {
    for (const QueuedCommand& command : commands) {
      rows([&](JsonWriter& json) { report_command(json, command); });
    }
  });
  return commands;
}

int run_cancel(Office& office) {
  const auto id = parse_unsigned(office.arguments.text("ID"));
  if (!id) fail(Fault::usage, "ID is the number that `commands` shows");
  const auto wait = office.wait;
  Trail::write(office.hub,
               [&](Trail& trail) { cancel_command(office.hub, trail, *id, office.signature()); });
  const QueuedCommand command = await_results(office, {*id}, wait.value_or(0)).front();
  const bool as_asked = command.state == CommandState::cancelled || (command.pending() && !wait);
  return as_asked ? kExitDone : kExitFailed;
}

}  // namespace

int follow_commands(Office& office, const std::vector<std::uint64_t>& ids,
                    std::optional<std::uint64_t> default_wait) {
  const auto wait = office.wait ? office.wait : default_wait;
  const std::vector<QueuedCommand> commands = await_results(office, ids, wait.value_or(0));
  if (!wait) return kExitDone;
  if (std::ranges::any_of(commands, &QueuedCommand::pending)) {
    office.output.warn(
        fmt::format("No result within {} s. A command stays queued until it has one; "
                    "see `commands` and `cancel`.",
                    *wait));
  }
  const auto done = [](const QueuedCommand& each) { return each.state == CommandState::done; };
  if (!std::ranges::all_of(commands, done)) return kExitFailed;
  return std::ranges::any_of(commands, leaves_halted) ? kExitHalted : kExitDone;
}

std::vector<Command> fleet_commands() {
  return {
      {"stations",
       "Show each station's state, counts and backlog",
       {},
       "redtag-hub stations",
       in_office<run_stations>},
      {"command",
       "Sign and queue a command",
       {{"TARGET", "a station, @GROUP or all"},
        {"[NAME]",
         "status, halt, resume, redrive, dismiss, set-config, resync, verify or diagnose"},
        {"--group NAME", "in place of TARGET"},
        {"--key KEY", "redrive, dismiss: the entry"},
        {"--record FILE", "redrive: the correction"},
        {"--all", "redrive: every open entry, unchanged, under today's rules"},
        {"--halt-id ID", "resume: the halt to lift (default: the one that the hub has seen)"},
        {"--ignore-rate N", "resume: let the next N records through the rate check"},
        {"--settings JSON", "set-config: any of halt, poison_limit and log_level"},
        kWaitOption,
        kReasonOption,
        kByOption},
       "redtag-hub command hangar-1 resume --reason 'glass cleaned' --wait 30\n"
       "redtag-hub command @denver redrive --all\n"
       "redtag-hub command all set-config --settings '{\"halt\": {\"threshold\": 0.05}}'",
       in_office<run_command>},
      {"commands",
       "List the commands that have no result yet",
       {{"--all", "the finished ones too"}, {"--station ID", "only this station's"}},
       "redtag-hub commands",
       in_office<run_commands>},
      {"cancel",
       "Cancel a pending command",
       {{"ID", "its number in `commands`"},
        {kWaitOption.usage, "if it was sent, wait to learn whether it ran"},
        kReasonOption,
        kByOption},
       "redtag-hub cancel 12",
       in_office<run_cancel>},
      {"rejected",
       "List the latest messages that were set aside",
       {},
       "redtag-hub rejected",
       in_office<run_rejected>},
  };
}

}  // namespace redtag::hub
