#include "agent/link/command_runner.hpp"

#include "agent/link/command_steps.hpp"

namespace redtag {

struct CommandRunner::Running {
  std::string token;
  std::string cursor{};
  std::string rows{};

  static auto fields(auto& self) { return std::tie(self.token, self.cursor, self.rows); }
};

namespace {

constexpr std::string_view kRunningNote = "running-command";
// The hub asks again only for the latest. The journal has them all.
constexpr std::uint64_t kResultsKept = 64;

struct StoredResult {
  std::uint64_t number = 0;
  MessageHash command;
  std::string reply;

  static std::string note_for(std::uint64_t number) {
    return fmt::format("result-{}", number % kResultsKept);
  }
  static auto fields(auto& self) { return std::tie(self.number, self.command, self.reply); }
};

CommandReply failure_of(CommandOutcome outcome, std::string error) {
  CommandReply reply;
  reply.outcome = outcome;
  reply.error = std::move(error);
  return reply;
}

CommandReply reply_with(std::string_view rows) {
  CommandReply reply = rows.starts_with(R"({"outcome":"invalid")")
                           ? failure_of(CommandOutcome::failed, "the correction breaks the rules")
                           : CommandReply{};
  while (!rows.empty()) reply.add_row(take_line(rows));
  return reply;
}

CommandResult conclude(Desk& desk, std::uint64_t number, std::string_view token,
                       CommandReply reply) {
  const StoredResult stored{number, message_hash(token), reply.json()};
  desk.record(CommandRun{number, token, stored.reply});
  desk.store.set_note(StoredResult::note_for(number), stored);
  desk.store.erase_note(kRunningNote);
  return {number, stored.command, number, std::move(reply)};
}

CommandResult answer_out_of_turn(Desk& desk, std::uint64_t number, std::string_view token) {
  const std::uint64_t last = desk.tally().last_command;
  const auto stored = desk.store.note<StoredResult>(StoredResult::note_for(number));
  if (stored && stored->number == number) {
    return {number, stored->command, last, CommandReply::from(Json::parse(stored->reply))};
  }
  return {number, message_hash(token), last,
          failure_of(CommandOutcome::unexpected,
                     fmt::format("the next command is number {}", last + 1))};
}

}  // namespace

std::optional<CommandResult> CommandRunner::receive(const Envelope& envelope) {
  const SignedCommand command = SignedCommand::from(envelope);
  std::optional<CommandResult> answer;
  station_.read([&](Desk& desk) {
    if (!command.origin.empty() && command.origin != desk.tally().origin) {
      fail(Fault::refused, "command {} is for another journal", command.number);
    }
    if (command.number != desk.tally().last_command + 1) {
      answer = answer_out_of_turn(desk, command.number, envelope.token);
    }
  });
  if (answer || busy()) return answer;
  return take_step({std::string(envelope.token)});
}

std::uint64_t CommandRunner::last_number() {
  std::uint64_t number = 0;
  station_.read([&](Desk& desk) { number = desk.tally().last_command; });
  return number;
}

bool CommandRunner::busy() {
  bool running = false;
  station_.read([&](Desk& desk) { running = desk.store.has_note(kRunningNote); });
  return running;
}

std::optional<CommandResult> CommandRunner::advance() {
  std::optional<Running> running;
  station_.read([&](Desk& desk) { running = desk.store.note<Running>(kRunningNote); });
  return running ? take_step(*running) : std::nullopt;
}

std::optional<CommandResult> CommandRunner::take_step(const Running& running) {
  const SignedCommand command = SignedCommand::from(Envelope::reopen(running.token));
  std::optional<CommandResult> result;
  try {
    const Operation& operation = operation_for(command);
    const Json arguments = arguments_for(command, operation);
    station_.write([&](Desk& desk) {
      Step step{station_, desk, arguments, running.cursor, running.rows};
      operation.step(step);
      if (step.next.empty()) {
        result = conclude(desk, command.number, running.token, reply_with(step.output));
      } else {
        desk.store.set_note(kRunningNote, Running{running.token, step.next, step.output});
      }
    });
  } catch (const Error& error) {
    // A full disk may clear, and the hub will ask again.
    if (error.fault() == Fault::full) throw;
    const CommandReply reply = failure_of(CommandOutcome::failed, error.what());
    // Nothing more is written to a damaged store, but the hub must hear of it.
    if (error.fault() == Fault::damaged) {
      return CommandResult{command.number, message_hash(running.token), command.number - 1, reply};
    }
    station_.write(
        [&](Desk& desk) { result = conclude(desk, command.number, running.token, reply); });
  }
  return result;
}

}  // namespace redtag
