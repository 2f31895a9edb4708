#include "hub/commands/command_queue.hpp"
#include "hub/commands/rollout.hpp"
#include "hub/decisions/decisions.hpp"
#include "hub/trust/enrolment.hpp"
#include "tests/hub/rig.hpp"

namespace redtag::hub {
namespace {

class Commands : public HubTest {
 protected:
  std::uint64_t queue(
      CommandName name, const Fill& args = [](JsonWriter&) {}) {
    std::uint64_t id = 0;
    Trail::write(hub,
                 [&](Trail& trail) { id = queue_command(hub, trail, "bay", name, kAnn, args); });
    return id;
  }
  void cancel(std::uint64_t id) {
    Trail::write(hub, [&](Trail& trail) { cancel_command(hub, trail, id, kAnn); });
  }
  CommandState state(std::uint64_t id) { return hub.database.commands.at(id).state; }

  // The token of the command that is sent now, or nothing.
  std::string sent() {
    dispatcher.dispatch();
    std::string token;
    for (const Incoming& piece : std::exchange(published, {})) {
      if (piece.payload.size() > silent_limit) continue;
      token = pieces.add(piece.topic, piece.payload, {}).value_or(token);
    }
    return token;
  }
  static SignedCommand read(const std::string& token) {
    return SignedCommand::from(Envelope::reopen(token));
  }

  void answer(const std::string& token, CommandOutcome outcome = CommandOutcome::done,
              std::string_view row = "{}") {
    CommandResult result{read(token).number, message_hash(token)};
    if (outcome != CommandOutcome::unexpected) bay.last_command = result.number;
    result.last_command = bay.last_command;
    result.reply.outcome = outcome;
    result.reply.add_row(row);
    deliver({bay.message(Channel::result, result.sign("bay", bay.key))});
  }

  Scribe bay = enrolled("bay", {"denver"});
  Reassembler pieces{kMaxTokenBytes};
  std::size_t silent_limit = SIZE_MAX;
};

TEST_F(Commands, WaitForTheStationAndGoOneAtATimeUntilThereIsAResult) {
  const std::uint64_t first = queue(CommandName::verify);
  const std::uint64_t second = queue(CommandName::status);
  EXPECT_EQ(sent(), "");
  bay.last_command = 4;
  deliver({bay.status()});
  const std::string token = sent();
  EXPECT_EQ(read(token).number, 5U);
  EXPECT_EQ(read(token).origin, bay.origin);
  EXPECT_EQ(sent(), "");
  clock.advance(std::chrono::seconds(2));
  EXPECT_EQ(sent(), token);

  answer(token, CommandOutcome::failed);
  EXPECT_EQ(state(first), CommandState::failed);
  const std::string next = sent();
  EXPECT_EQ(read(next).number, 6U);
  answer(next);
  EXPECT_EQ(state(second), CommandState::done);
}

TEST_F(Commands, TakeANewNumberWhenTheirsIsTakenOrNotTheNext) {
  deliver({bay.status()});
  const std::uint64_t id = queue(CommandName::halt);
  EXPECT_EQ(read(sent()).number, 1U);
  answer(SignedCommand{1, "status", "someone"}.sign("bay", hub.keys.newest()));
  EXPECT_EQ(state(id), CommandState::queued);
  const std::string second = sent();
  EXPECT_EQ(read(second).number, 2U);

  bay.last_command = 0;
  answer(second, CommandOutcome::unexpected);
  EXPECT_EQ(read(sent()).number, 1U);
}

TEST_F(Commands, StartFromOneAgainOnAReplacedStation) {
  bay.last_command = 9;
  deliver({bay.status()});
  queue(CommandName::status);
  EXPECT_EQ(read(sent()).number, 10U);
  Scribe fresh("bay", bay.key, clock);
  fresh.session = "second";
  deliver({fresh.status()});
  const SignedCommand again = read(sent());
  EXPECT_EQ(again.number, 1U);
  EXPECT_EQ(again.origin, fresh.origin);
}

TEST_F(Commands, GetTheirResultFromTheJournalEvenIfTheHubForgotSendingThem) {
  deliver({bay.status()});
  const std::uint64_t id = queue(CommandName::halt);
  const QueuedCommand backed_up = hub.database.commands.at(id);
  const std::string token = sent();
  hub.database.commands.save(backed_up);
  bay.write(CommandRun{1, token, CommandReply{}.json()});
  bay.write(CommandRun{2, "not a token", ""});
  EXPECT_EQ(ack_of(bay.batch()).held, bay.head());
  EXPECT_EQ(state(id), CommandState::done);
  EXPECT_EQ(sent(), "");
}

TEST_F(Commands, CancelledAfterSendingEndAsWhicheverTheStationRan) {
  deliver({bay.status()});
  const std::uint64_t unsent = queue(CommandName::halt);
  cancel(unsent);
  EXPECT_EQ(state(unsent), CommandState::cancelled);

  for (const bool in_time : {true, false}) {
    const std::uint64_t id = queue(CommandName::halt);
    const std::string original = sent();
    cancel(id);
    EXPECT_EQ(state(id), CommandState::sent);
    const std::string substitute = sent();
    EXPECT_EQ(read(substitute).name, "cancelled");
    EXPECT_EQ(read(substitute).number, read(original).number);
    answer(in_time ? substitute : original);
    EXPECT_EQ(state(id), in_time ? CommandState::cancelled : CommandState::done);
  }
}

TEST_F(Commands, ShrinkTheirPiecesUntilTheyPassALimitOfOneKilobyte) {
  silent_limit = 1024 - 100;
  const std::string text = fmt::format(R"({{"title": "{}"}})", std::string(50'000, 'x'));
  push_rules(hub, RuleSet::compile(text), {"@denver"}, kAnn);
  std::string token;
  for (int second = 0; second < 60 && token.empty(); ++second) {
    deliver({bay.status()});
    token = sent();
    clock.advance(std::chrono::seconds(1));
  }
  EXPECT_EQ(read(token).args.bytes("text"), text);
}

TEST_F(Commands, AResumeQueuedBehindAHaltLiftsThatHaltAndNoOther) {
  deliver({bay.status()});
  for (const bool changed : {true, false}) {
    queue(CommandName::halt);
    queue(CommandName::resume, [](JsonWriter& json) { json.text("halt_id", kNoHalt); });
    answer(sent(), CommandOutcome::done,
           fmt::format(R"({{"halt":{{"id":"h"}},"changed":{}}})", changed));
    const std::string resume = sent();
    EXPECT_EQ(read(resume).args["halt_id"].text(), changed ? "h" : kNoHalt);
    answer(resume);
  }
}

TEST_F(Commands, AHaltDoesNotWaitBehindCloses) {
  for (unsigned order = 1; order <= 3; ++order) bay.quarantine(bad_card(order));
  deliver({bay.status(), bay.batch()});
  for (unsigned order = 1; order <= 3; ++order) {
    dismiss(hub, key_of(bad_card(order)).hex(), kAnn, [](const Fill&) {});
  }
  std::string token = sent();
  queue(CommandName::halt);
  queue(CommandName::verify);
  Strings names;
  for (; !token.empty(); token = sent()) {
    names.push_back(read(token).name);
    answer(token);
  }
  EXPECT_EQ(names, (Strings{"close", "halt", "close", "close", "verify"}));
}

TEST_F(Commands, AreSignedWithTheOldKeyUntilTheStationConfirmsTheNew) {
  const PublicKey old_key = hub.keys.newest().public_key();
  deliver({bay.status()});
  rotate_command_key(hub, kAnn);
  queue(CommandName::status);
  const std::string token = sent();
  const PublicKey new_key = PublicKey::from_pem(
      SignedCommand::from(Envelope::open(token, "bay", old_key)).args["public_key"].text());
  EXPECT_NE(new_key, old_key);
  answer(token);
  const std::string next = sent();
  EXPECT_EQ(SignedCommand::from(Envelope::open(next, "bay", new_key)).name, "status");
}

TEST_F(Commands, ARollbackRestoresWhatCameBeforeAPushThatIsNotYetReported) {
  deliver({bay.status(), bay.batch()});
  EXPECT_TRUE(fails_with(Fault::refused, "no earlier", [&] { roll_back_rules(hub, "bay", kAnn); }));
  push_rules(hub, RuleSet::compile("{}"), {"all"}, kAnn);
  answer(sent());
  push_rules(hub, RuleSet::compile(R"({"title": "trial"})"), {.target = "all", .dry_run = true},
             kAnn);
  answer(sent());
  roll_back_rules(hub, "bay", kAnn);
  const SignedCommand rollback = read(sent());
  EXPECT_EQ(rollback.args.bytes("text"), RuleSet::basic().text());
  EXPECT_TRUE(rollback.args["force"].flag_or());
}

}  // namespace
}  // namespace redtag::hub
