// What comes through the broker. An input is the claims of one message after another, each with its
// body after a line end. They are signed here, as a hub with a fault might sign them.

#include "agent/protocol/messages.hpp"
#include "agent/link/conversation.hpp"
#include "platform/crypto/jws.hpp"
#include "tests/fuzz/targets/specimen.hpp"
#include "tests/fuzz/targets/target.hpp"
#include "tests/support/records.hpp"

namespace redtag::fuzz {
namespace {

constexpr std::string_view kStation = "unenrolled";
// Each costs a few signatures.
constexpr int kMostMessages = 4;

struct Unsigned {
  // $BODY is the hash of the body.
  explicit Unsigned(std::string_view text) : claims(take_line(text)), body(text) {
    claims = replaced(Specimen::filled_in(claims), "$BODY", PageHash{sha256({body})}.hex());
    if (claims.starts_with('{')) claims.insert(1, fmt::format(R"("station":"{}",)", kStation));
  }

  // Whether it reads as a Message, which is far quicker to learn than to sign it.
  template <typename Message>
  bool is() const {
    return !refusal_of([&] { Message::from({{}, body, Json::parse(claims)}); });
  }

  std::string sign() const { return Jws::sign(claims, Specimen::hub_key()) + "\n" + body; }

  std::string claims;
  std::string body;
};

template <typename Message>
bool read_and_write(const Unsigned& message) {
  if (!message.is<Message>()) return false;
  const auto sent_again = [](const Envelope& envelope) {
    return Message::from(envelope).sign(kStation, Specimen::hub_key());
  };
  const std::string sent = sent_again({{}, message.body, Json::parse(message.claims)});
  promise(sent_again(Envelope::reopen(sent)) == sent, "a message reads back the same",
          message.claims);
  return true;
}

struct Nowhere final : Transport {
  void publish(Channel /*channel*/, std::string /*payload*/, bool /*retain*/) override {}
  bool sending() const override { return false; }
};

void try_unsigned(std::string_view input) {
  static const PublicKey hub = Specimen::hub_key().public_key();
  constexpr std::size_t kLimit = 2000;
  Reassembler pieces(kLimit);
  for (std::string_view rest = input; !rest.empty();) {
    const std::string_view payload = take_section(rest);
    if (const auto topic = Topic::parse(payload)) {
      promise(topic_of(topic->station, topic->channel) == payload, "a topic has one spelling");
    }
    refusal_of([&] { Envelope::reopen(payload); });
    promise(refusal_of([&] {
              Envelope::open(pieces.add("ack", payload, {}).value_or(""), kStation, hub);
            }).has_value(),
            "what the hub did not sign is refused");
    promise(pieces.bytes_held() <= 3 * kLimit, "pieces are held within bounds");
  }
  if (input.size() <= kMinPieceBytes) return;
  Reassembler backwards(kMaxTokenBytes);
  std::optional<std::string> whole;
  for (auto cut = cut_into_pieces(input, kMinPieceBytes); !cut.empty(); cut.pop_back()) {
    whole = backwards.add("ack", cut.back(), {});
  }
  promise(whole == input, "pieces make the message again");
}

void run_command(CommandRunner& runner, const Unsigned& command) {
  const std::string message = command.sign();
  const std::uint64_t before = runner.last_number();
  std::optional<CommandResult> result;
  if (refusal_of([&] { result = runner.receive(Envelope::reopen(message)); })) {
    return promise(runner.last_number() == before, "a refused command uses no number");
  }
  for (int steps = 0; !result; result = runner.advance()) promise(++steps < 100, "a command ends");
  promise_json(result->reply.json());
  promise(runner.last_number() == before + (result->number == before + 1 ? 1 : 0),
          "only the next command runs", result->reply.json());
  const auto again = runner.receive(Envelope::reopen(message));
  promise(again && again->command_hash == result->command_hash &&
              again->reply.outcome == result->reply.outcome &&
              again->last_command == result->last_command,
          "a replay gets the same result and does nothing", result->reply.json());
}

}  // namespace

void try_acks(std::string_view input) {
  if (!input.starts_with('{')) return try_unsigned(input);
  std::vector<std::pair<Channel, std::string>> for_station;
  for (int count = 0; count < kMostMessages && !input.empty(); ++count) {
    const Unsigned message(take_section(input));
    if (read_and_write<Status>(message) || read_and_write<Batch>(message) ||
        read_and_write<CommandResult>(message)) {
      continue;
    }
    if (read_and_write<Ack>(message) || read_and_write<Receipt>(message) ||
        read_and_write<Roll>(message)) {
      for_station.emplace_back(Channel::ack, message.sign());
    }
    if (read_and_write<Part>(message)) for_station.emplace_back(Channel::command, message.sign());
  }
  if (for_station.empty()) return;

  Specimen specimen;
  const Tally before = specimen.tally();
  Nowhere nowhere;
  Conversation conversation(specimen.station(), nowhere);
  for (const auto& [channel, message] : for_station) conversation.on_message(channel, message);
  conversation.pump();
  specimen.station().read([&](Desk& desk) {
    promise(desk.store.journal().passes_through(desk.store.acked().position),
            "only the station's own history is ever acked");
    promise(desk.tally().counts == before.counts && desk.tally().halt == before.halt,
            "an ack changes no verdict and lifts no halt");
  });
}

// NOLINTBEGIN(bugprone-suspicious-missing-comma): a seed is written in parts
Seeds ack_seeds() {
  const std::string head = R"({"sequence":$LAST,"hash":"$HEAD"})";
  Seeds seeds{
      R"({"v":1,"type":"ack","held":HERE,"round":0})"
      "\f"
      R"({"type":"ack","held":{"sequence":3,"hash":"$KEY"},"rewind":true,"forked":"$JOURNAL"})",
      R"({"type":"receipt","file":"$KEY","round":1,"held":5,"whole":true,"problem":"p"})",
      R"({"type":"roll","round":1,"pages":["$KEY"]})",
      R"({"type":"part","file":"$BODY","size":17,"offset":0,"round":1,"body":"$BODY"})"
      "\nredtag-list 1\nN1\n",
      R"({"type":"batch","origin":"o","journal":"j","round":1,"anchor":true,"end":HERE})",
      R"({"type":"status","session":"s","online":true,"beat":1,"heartbeat_seconds":30,"origin":"o",)"
      R"("journal":"j","head":HERE,"acked":HERE,"last_command":0,"command_key":"k","report":{"a":[1.5]}})",
      R"({"type":"result","number":1,"command_hash":"$KEY","last_command":1,"outcome":"failed",)"
      R"("error":"e","rows":[{"a":"\u0000"}],"rows_omitted":2})",
      "piece ab 1 2\nfQ.AAAA\fpiece ab 0 2\neyJhbGciOiJFUzI1NiJ9.e3\fredtag/v1/s1/ack",
      Jws::sign(R"({"v":1,"type":"ack"})", PrivateKey::generate())};
  for (std::string& seed : seeds) seed = replaced(seed, "HERE", head);
  return seeds;
}
// NOLINTEND(bugprone-suspicious-missing-comma)

void try_commands(std::string_view input) {
  std::vector<Unsigned> commands;
  for (int count = 0; count < kMostMessages && !input.empty(); ++count) {
    Unsigned command(take_section(input));
    if (command.is<SignedCommand>()) commands.push_back(std::move(command));
  }
  if (commands.empty()) return;

  Specimen specimen;
  const std::uint64_t received = specimen.tally().counts.received();
  CommandRunner runner(specimen.station());
  for (const Unsigned& command : commands) run_command(runner, command);
  const Counts counts = specimen.tally().counts;
  promise(counts.received() + counts.skipped == received, "no command loses a record");
  perform(specimen.station(), "verify");
}

Seeds command_seeds() {
  const auto command = [](int number, std::string_view name, std::string_view arguments = "") {
    return fmt::format(R"({{"number":{},"name":"{}","issuer":"ana","reason":"r","args":{{{}}}}})"
                       "\f",
                       number, name, arguments);
  };
  std::string correction = R"("key":"$KEY","record":)";
  append_json_string(correction, testing::cards(20, 2));
  const std::string resume = R"("halt_id":"$HALT","ignore_rate":2)";
  return {
      command(1, "status") + command(2, "verify") + command(3, "diagnose"),
      command(1, "resume", resume) + command(2, "halt"),
      command(1, "redrive", correction),
      command(1, "redrive", R"("key":"$KEY","format":"csv","record_base64":"e30=")"),
      command(1, "dismiss", R"("key":"$KEY")") + command(5, "resync"),
      command(1, "close", R"("key":"$KEY","state":"redriven")") + command(2, "resync"),
      command(1, "set-rules", R"("text":"{\"type\":\"object\"}","force":true,"dry_run":false)") +
          command(2, "redrive", R"("all":true)"),
      command(1, "set-config",
              R"("halt":{"window":2,"threshold":0.5},"poison_limit":1,"log_level":"error")") +
          command(2, "resume", resume),
      command(1, "trust-key", R"("public_key":"$HUB_KEY")"),
      command(1, "set-certificate", R"("certificate":"$HUB_KEY")"),
      R"({"v":1,"type":"command","jti":"n","origin":"$JOURNAL","number":1,"name":"cancelled","issuer":"a"})"};
}

}  // namespace redtag::fuzz
