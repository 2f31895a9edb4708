#include <gtest/gtest.h>

#include "agent/protocol/block.hpp"
#include "agent/protocol/event_writer.hpp"
#include "tests/support/fails_with.hpp"

namespace redtag {
namespace {

using testing::fails_with;

const Moment kNoon{*parse_time("2027-03-01T12:00:00.000Z")};

std::string line_of(const Event& event) {
  std::string line;
  EventWriter().append(line, event);
  return line;
}

TEST(QuarantineKey, HashesThePayloadAndThenThePageInHex) {
  EXPECT_EQ(quarantine_key("{}", {}).digest, sha256({"{}" + std::string(64, '0')}));
  EXPECT_EQ(quarantine_key("{}", parse_page_hash(std::string(64, 'A'))).digest,
            sha256({"{}" + std::string(64, 'a')}));
  EXPECT_TRUE(fails_with(Fault::usage, "64 hex digits", [] { parse_page_hash("abcd"); }));
}

TEST(Event, IsWrittenAsTheFormatSays) {
  const Scan scan{.outcome = Outcome::held,
                  .source = {.file = "a.jsonl", .job = "7"},
                  .line = {.record = {.line = 3, .payload = "\xff{}"}}};
  EXPECT_EQ(line_of({Sequence{9}, {kNoon.time, false}, scan}),
            R"({"seq":9,"kind":"held","at":"2027-03-01T12:00:00.000Z","at_untrusted":true,)"
            R"("file":"a.jsonl","job":"7","line":3,"payload_base64":"/3t9"})"
            "\n");
}

TEST(Event, EveryKindReadsBackAsItWasWritten) {
  const LedgerFields fields{{"card"}, {"parts.*.number"}, {"confidence"}};
  const std::string awkward("\0\"\n\xfe", 4);
  const Line line{
      {4, awkward, "csv", R"({"a":" 1"})", R"({"a":{}})"}, "WO:N", {"a"}, R"({"a":1})", true};
  const Scan scan{Outcome::quarantined,
                  {"f", "j", {sha256({"page"})}},
                  line,
                  {sha256({"rules"})},
                  &fields,
                  quarantine_key(awkward, {}),
                  {{"a", "type", "c", "m"}},
                  "blank",
                  true,
                  Sequence{2}};
  const Signature who{"ana", "why"};
  const std::vector<EventBody> bodies{
      scan,
      Scan{.outcome = Outcome::refused,
           .line = {.record = {.oversize = {{1U << 21U, {sha256({})}}}}}},
      EntryChange{
          Change::redriven, scan.key, who, scan.rules, &fields, {line, line}, scan.violations},
      EntryChange{.change = Change::closed, .key = scan.key, .closed_as = EntryState::redriven},
      Carried{scan, {kNoon.time, false}, EntryState::escalated, 7, 2, {sha256({"fix"})}},
      Started{"b", "a", "clone"},
      RulesChanged{scan.rules, "{\r\n}", who},
      PolicyChanged{{.window = 50, .threshold = Rate::of(0.29)}, who},
      Halted{"h", who},
      Resumed{"h", who, 12},
      CommandRun{3, "a.b.c", "{}"},
      OtherEvent{"invented_later"}};

  EventReader reader;
  for (const EventBody& body : bodies) {
    const std::string written = line_of({Sequence{5}, kNoon, body});
    const Event event = reader.read(written);
    EXPECT_EQ(event.body.index(), body.index()) << written;
    EXPECT_EQ(line_of(event), written);
  }
  EXPECT_EQ(reader.read(line_of({Sequence{5}, kNoon, scan})).as<Scan>()->line.record.payload,
            awkward);
}

TEST(Block, RefusesWhatItsHeaderDoesNotDescribe) {
  const auto read_all = [](std::string_view bytes) {
    EventReader reader;
    Block::take(bytes).for_each_event(reader, [](const Event&) {});
  };
  const std::string event = line_of({Sequence{1}, kNoon, Started{"a"}});
  const std::string sound = Block::seal({}, event, 1);
  read_all(sound);

  std::string newer = sound;
  newer[15] = 2;
  EXPECT_TRUE(fails_with(Fault::newer, "format 2", [&] { read_all(newer); }));
  EXPECT_TRUE(fails_with(Fault::malformed, "cut short", [&] { read_all(sound.substr(0, 80)); }));
  EXPECT_TRUE(
      fails_with(Fault::malformed, "header says", [&] { read_all(Block::seal({}, event, 2)); }));
  EXPECT_TRUE(fails_with(Fault::malformed, "where event 6 belongs",
                         [&] { read_all(Block::seal({Sequence{5}}, event, 1)); }));
  std::string bomb = Block::seal({}, std::string(1U << 23U, ' ') + event, 1);
  bomb[29] = 0;
  EXPECT_TRUE(fails_with(Fault::malformed, "header says", [&] { read_all(bomb); }));
}

}  // namespace
}  // namespace redtag
