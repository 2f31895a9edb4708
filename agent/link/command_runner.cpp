#include "agent/link/command_runner.hpp"

#include <algorithm>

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

// A hub that was restored from a backup sends, under a new number, commands that have run since.
// Numbers cannot tell those from new ones, so the latest nonces are kept.
struct Remembered {
  static constexpr std::string_view kNote = "remembered-commands";
  static constexpr std::size_t kKept = 256;

  std::uint64_t nonce = 0;
  std::uint64_t number = 0;
  MessageHash command;
  CommandOutcome outcome{};

  static std::uint64_t digest_of(std::string_view nonce) {
    return read_big_endian({sha256({nonce}).data(), sizeof(std::uint64_t)});
  }
  static std::vector<Remembered> all(Desk& desk) {
    return desk.store.note<std::vector<Remembered>>(kNote).value_or(std::vector<Remembered>{});
  }
  static auto fields(auto& self) {
    return std::tie(self.nonce, self.number, self.command, self.outcome);
  }
};

// Closes come by the thousand and would crowd out the rest, and to repeat one does no harm.
bool must_run_once(const SignedCommand& command) {
  return !command.nonce.empty() && command.name != kCommandNames.of(CommandName::close);
}

void remember(Desk& desk, const Remembered& run) {
  std::vector<Remembered> runs = Remembered::all(desk);
  if (runs.size() == Remembered::kKept) runs.erase(runs.begin());
  runs.push_back(run);
  desk.store.set_note(Remembered::kNote, runs);
}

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

CommandResult conclude(Desk& desk, const SignedCommand& command, std::string_view token,
                       CommandReply reply) {
  const std::uint64_t number = command.number;
  const StoredResult stored{number, message_hash(token), reply.json()};
  desk.record(CommandRun{number, token, stored.reply});
  desk.store.set_note(StoredResult::note_for(number), stored);
  if (must_run_once(command)) {
    remember(desk, {Remembered::digest_of(command.nonce), number, stored.command, reply.outcome});
  }
  desk.store.erase_note(kRunningNote);
  return {number, stored.command, number, std::move(reply)};
}

std::optional<CommandResult> stored_result(Desk& desk, std::uint64_t number) {
  const auto stored = desk.store.note<StoredResult>(StoredResult::note_for(number));
  if (!stored || stored->number != number) return std::nullopt;
  return {{number, stored->command, desk.tally().last_command,
           CommandReply::from(Json::parse(stored->reply))}};
}

CommandResult answer_out_of_turn(Desk& desk, std::uint64_t number, std::string_view token) {
  if (auto stored = stored_result(desk, number)) return std::move(*stored);
  const std::uint64_t last = desk.tally().last_command;
  return {number, message_hash(token), last,
          failure_of(CommandOutcome::unexpected,
                     fmt::format("the next command is number {}", last + 1))};
}

std::optional<CommandResult> answer_repeat(Desk& desk, const SignedCommand& command) {
  if (!must_run_once(command)) return std::nullopt;
  const std::vector<Remembered> runs = Remembered::all(desk);
  const auto run =
      std::ranges::find(runs, Remembered::digest_of(command.nonce), &Remembered::nonce);
  if (run == runs.end()) return std::nullopt;
  CommandReply reply = stored_result(desk, run->number).value_or(CommandResult{}).reply;
  if (reply.outcome != run->outcome) {
    reply = failure_of(run->outcome, fmt::format("it failed as command {}", run->number));
  }
  return {{run->number, run->command, desk.tally().last_command, reply, command.nonce}};
}

}  // namespace

std::optional<CommandResult> CommandRunner::receive(const Envelope& envelope) {
  const SignedCommand command = SignedCommand::from(envelope);
  std::optional<CommandResult> answer;
  station_.read([&](Desk& desk) {
    if (!command.origin.empty() && command.origin != desk.tally().origin) {
      fail(Fault::refused, "command {} is for another journal", command.number);
    }
    answer = answer_repeat(desk, command);
    if (!answer && command.number != desk.tally().last_command + 1) {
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
        result = conclude(desk, command, running.token, reply_with(step.output));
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
    station_.write([&](Desk& desk) { result = conclude(desk, command, running.token, reply); });
  }
  return result;
}

}  // namespace redtag
