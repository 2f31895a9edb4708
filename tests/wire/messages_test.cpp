#include "agent/protocol/messages.hpp"

#include <gtest/gtest.h>

#include "agent/protocol/commands.hpp"
#include "agent/protocol/topics.hpp"
#include "platform/crypto/jws.hpp"
#include "tests/support/fails_with.hpp"

namespace redtag::testing {
namespace {

class Messages : public ::testing::Test {
 protected:
  Envelope open(std::string message) {
    kept = std::move(message);
    return Envelope::open(kept, "bay-1", key.public_key());
  }

  PrivateKey key = PrivateKey::generate();
  Position somewhere{Sequence{7}, {sha256({"x"})}};
  std::string kept;
};

TEST_F(Messages, ComeBackAsTheyWereSent) {
  const Ack ack{somewhere, 3, true, "j1"};
  EXPECT_EQ(Ack::from(open(ack.sign("bay-1", key))), ack);
  const Status status{"s", 2, true, 10, "o", "j", somewhere, {}, 4, "k", R"({"state":"halted"})"};
  EXPECT_EQ(Status::from(open(status.sign("bay-1", key))), status);
  const Status will{.session = "s", .online = false};
  EXPECT_EQ(Status::from(open(will.sign("bay-1", key))), will);
  CommandResult result{5, {sha256({"c"})}, 6};
  result.reply.outcome = CommandOutcome::failed;
  result.reply.error = "no";
  result.reply.add_row("{\"a\":1}\n");
  EXPECT_EQ(CommandResult::from(open(result.sign("bay-1", key))), result);
}

TEST_F(Messages, ABatchVouchesForEveryByteOfItsBlocks) {
  const std::string first = Block::seal({}, "{}\n", 1);
  std::string_view bytes = first;
  const std::string second = Block::seal(Block::take(bytes).end(), "{}\n{}\n", 2);
  bytes = second;
  const Batch sent{"o", "j", 1, Block::take(bytes).end(), true};

  const Envelope envelope = open(sent.sign("bay-1", key, first + second));
  const Batch batch = Batch::from(envelope);
  EXPECT_TRUE(batch.anchor);
  EXPECT_EQ(batch.blocks_in(envelope.body).size(), 2U);
  for (std::size_t at = 0; at < envelope.body.size(); ++at) {
    std::string changed(envelope.body);
    changed[at] ^= 1;
    EXPECT_THROW(batch.blocks_in(changed), Error) << at;
  }
  EXPECT_THROW(batch.blocks_in(""), Error);
}

TEST_F(Messages, AreRefusedFromAnotherKeyStationTypeOrRelease) {
  EXPECT_TRUE(fails_with(Fault::refused, "not signed",
                         [&] { open(Ack{}.sign("bay-1", PrivateKey::generate())); }));
  EXPECT_TRUE(
      fails_with(Fault::refused, "for station bay-2", [&] { open(Ack{}.sign("bay-2", key)); }));
  EXPECT_TRUE(fails_with(Fault::malformed, "type must be \"command\"",
                         [&] { SignedCommand::from(open(Ack{}.sign("bay-1", key))); }));
  EXPECT_TRUE(fails_with(Fault::newer, "upgrade",
                         [&] { open(Jws::sign(R"({"v":2,"station":"bay-1"})", key)); }));
}

TEST_F(Messages, ACommandFromAnotherProgramNeedsNoVersionOrType) {
  const std::string token =
      Jws::sign(R"({"station":"bay-1","number":1,"name":"halt","issuer":"ann"})", key);
  const Envelope envelope = open(token + "\r\n");
  EXPECT_EQ(SignedCommand::from(envelope).name, "halt");
  EXPECT_EQ(message_hash(envelope.token).digest, sha256({token.substr(0, token.rfind('.'))}));
}

TEST_F(Messages, TellWhichKeySigned) {
  const std::vector<PublicKey> keys{PrivateKey::generate().public_key(), key.public_key()};
  const std::string token = Ack{}.sign("bay-1", key);
  EXPECT_EQ(Envelope::open(token, "bay-1", keys).signer, 1U);
}

TEST(CommandReplies, CountTheRowsThatDoNotFit) {
  CommandReply reply;
  const std::string row = R"({"a":")" + std::string(CommandReply::kMaxRowBytes / 3, 'x') + "\"}";
  for (int count = 0; count < 5; ++count) reply.add_row(row);
  const CommandReply read = CommandReply::from(Json::parse(reply.json()));
  EXPECT_EQ(read.rows().size(), 2U);
  EXPECT_EQ(read.rows_omitted(), 3U);
}

TEST(Topics, NameOneStationAndChannel) {
  EXPECT_EQ(topic_of("bay-1", Channel::ack), "redtag/v1/bay-1/ack");
  const Topic topic = Topic::parse("redtag/v1/bay-1/result").value_or(Topic{});
  EXPECT_EQ(topic.station, "bay-1");
  EXPECT_EQ(topic.channel, Channel::result);
  for (const char* other :
       {"redtag/v1/ack", "redtag/v1//ack", "redtag/v2/a/ack", "redtag/v1/a/b"}) {
    EXPECT_FALSE(Topic::parse(other)) << other;
  }
}

}  // namespace
}  // namespace redtag::testing
