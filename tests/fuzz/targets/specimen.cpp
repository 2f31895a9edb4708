#include "tests/fuzz/targets/specimen.hpp"

#include "agent/operations/operation.hpp"
#include "agent/station/record_batch.hpp"
#include "tests/fuzz/targets/target.hpp"
#include "tests/support/records.hpp"

namespace redtag::fuzz {
namespace {

void submit_lines(Station& station, std::string_view lines) {
  RecordBatch batch;
  for (std::uint64_t line = 1; !lines.empty(); ++line) batch.add({line, take_line(lines)});
  Submission submission{.source = {.file = "cards.jsonl", .job = "j1"}, .records = batch.bytes()};
  Submission* const only = &submission;
  station.submit({&only, 1});
}

std::string signed_about(std::uint64_t work_order, std::string_view correction = {}) {
  return json_object([&](JsonWriter& json) {
    json.text("key", quarantine_key(testing::bad_card(work_order), {}).hex());
    json.text("by", "ana").text("reason", "checked").text_if_any("record", correction);
  });
}

struct Original {
  Original() {
    config.data = folder.path();
    config.mqtt = {.url = {},
                   .ca = {},
                   .certificate = {},
                   .key = keys.write("station.key", PrivateKey::generate().pem()),
                   .command_key = keys.write("hub.pub", hub_key.public_key().pem())};
    const testing::FakeClock clock;
    Station station(config, clock);
    submit_lines(station, testing::cards(1, 6, 2) + testing::cards(1, 2, 2) + "\xFF\n");
    perform(station, "redrive", signed_about(4, testing::bad_card(5)));
    perform(station, "redrive", signed_about(4, testing::card(4)));
    perform(station, "dismiss", signed_about(6));
    perform(station, "halt", R"({"by": "ana", "reason": "drill"})");
    submit_lines(station, testing::card(7));
    station.read([&](Desk& desk) {
      tally = desk.tally();
      head = desk.store.journal().head();
    });
  }

  testing::Scratch folder;
  testing::Scratch keys;
  PrivateKey hub_key = PrivateKey::generate();
  Config config;
  Tally tally;
  Position head;
};

const Original& original() {
  static const Original only;
  return only;
}

}  // namespace

Specimen::Specimen() {
  Config config = original().config;
  std::filesystem::copy(config.data, folder_.path());
  config.data = folder_.path();
  station_.emplace(std::move(config), clock_);
}

Tally Specimen::tally() {
  Tally tally;
  station().read([&](Desk& desk) { tally = desk.tally(); });
  return tally;
}

const PrivateKey& Specimen::hub_key() { return original().hub_key; }

std::string Specimen::filled_in(std::string_view text) {
  const Original& first = original();
  static const std::vector<std::pair<std::string_view, std::string>> names{
      {"$HEAD", first.head.hash.hex()},
      {"$LAST", std::to_string(number_of(first.head.sequence))},
      {"$JOURNAL", first.tally.journal},
      {"$HALT", first.tally.halt->id},
      {"$KEY", quarantine_key(testing::bad_card(2), {}).hex()},
      {"$HUB_KEY", replaced(first.hub_key.public_key().pem(), "\n", "\\n")}};
  std::string filled(text);
  for (const auto& [name, value] : names) filled = replaced(filled, name, value);
  return filled;
}

std::string perform(Station& station, std::string_view operation, std::string_view arguments,
                    std::string_view cursor) {
  std::string output;
  Page page{.output = {}, .next = std::string(cursor)};
  int steps = 0;
  do {
    promise(++steps < 1000, "an operation on a small store ends", operation);
    page = perform_step(station, operation_named(operation), Json::parse(arguments, Fault::usage),
                        page.next);
    output += page.output;
  } while (!page.next.empty());
  if (operation != "export") promise_json_lines(output);
  return output;
}

void read_everything(Station& station) {
  perform(station, "status");
  perform(station, "ledger");
  perform(station, "list", R"({"group": true, "text": "wo"})");
  const std::string entries = perform(station, "list", R"({"state": "all"})");
  for (std::string_view rest = entries; !rest.empty();) {
    const std::string key = Json::parse(take_line(rest))["quarantine_key"].text();
    perform(station, "show", fmt::format(R"({{"key": "{}"}})", key));
  }
  perform(station, "verify");
}

}  // namespace redtag::fuzz
