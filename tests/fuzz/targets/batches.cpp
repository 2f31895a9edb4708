// History from outside. An input that starts with "{" is events without their numbers, which are
// sealed and chained here so that no hash stops them. Any other is blocks, or an exported file.

#include "agent/protocol/entry_report.hpp"
#include "agent/protocol/event_writer.hpp"
#include "agent/protocol/messages.hpp"
#include "agent/station/restore.hpp"
#include "platform/bytes.hpp"
#include "tests/fuzz/targets/specimen.hpp"
#include "tests/fuzz/targets/target.hpp"

namespace redtag::fuzz {
namespace {

ExportReader export_reader(std::string_view file) {
  return ExportReader([file](std::size_t size) mutable {
    const std::string_view taken = file.substr(0, size);
    file.remove_prefix(taken.size());
    return std::string(taken);
  });
}

std::string written(const Event& event) {
  std::string line;
  EventWriter().append(line, event);
  return line;
}

void fold_block(const Block& block, Tally& tally) {
  static EventReader reader;
  static EventReader second_reader;
  block.for_each_event(reader, [&](const Event& event) {
    const std::string line = written(event);
    std::string again;
    refusal_of([&] { again = written(second_reader.read(line)); });
    promise(again == line, "an event that we write reads back the same", line);
    promise_json(json_object([&](JsonWriter& json) { report_history(json, event); }));
    fold(event, tally);
    Entry entry;
    if (entry_key_of(event) != nullptr) fold(event, entry);
    promise(from_bytes<Entry>(to_bytes(entry)) == entry, "an entry is stored exactly", line);
  });
  tally.window.halt_cause(tally.policy);
  promise(from_bytes<Tally>(to_bytes(tally)) == tally, "a tally is stored exactly");
}

void restore_and_read(std::string_view file) {
  const testing::Scratch folder;
  const testing::FakeClock clock;
  static const Config defaults;
  Config config = defaults;
  config.data = folder.path();
  if (refusal_of([&] {
        ExportReader reader = export_reader(file);
        restore_store(config, clock, reader, [](Sequence) {});
      })) {
    return promise(!Store::exists_in(config.data), "a refused restore leaves no store");
  }
  Station station(config, clock);
  const auto refusal = refusal_of([&] { read_everything(station); });
  promise(!refusal, "a restored store can be read", refusal ? refusal->what() : "");
}

void try_events(std::string_view events) {
  std::string blocks;
  Position end;
  Tally tally;
  while (!events.empty()) {
    std::string lines;
    std::uint32_t count = 0;
    for (std::string_view section = take_section(events); section.starts_with('{');) {
      lines += fmt::format("{{\"seq\":{},{}\n", number_of(end.sequence + ++count),
                           take_line(section).substr(1));
    }
    if (count == 0) break;
    const std::string sealed = Block::seal(end, lines, count);
    std::string_view bytes = sealed;
    const Block block = Block::take(bytes);
    promise(block.unpack() == lines, "a block gives back its events");
    if (refusal_of([&] { fold_block(block, tally); })) return;
    blocks += sealed;
    end = block.end();
  }
  promise(Batch{.end = end}.blocks_in(blocks).back().end == end, "a batch ends where it says");
  restore_and_read(export_frame(ExportManifest{"s1", {}}) + blocks +
                   export_frame(ExportTrailer{end, ""}));
}

}  // namespace

void try_batches(std::string_view input) {
  if (input.starts_with('{')) return try_events(input);
  refusal_of([&] {
    Tally tally;
    for (std::string_view rest = input; !rest.empty();) fold_block(Block::take(rest), tally);
  });
  promise(refusal_of([&] { Batch{}.blocks_in(input); }).has_value(), "unsigned blocks are refused");
  if (!refusal_of([&] { export_reader(input); })) restore_and_read(input);
}

Seeds batch_seeds() {
  const std::string file = perform(Specimen().station(), "export");
  Seeds seeds{file};
  std::string history;
  ExportReader reader = export_reader(file);
  while (const auto block = reader.next()) {
    seeds.emplace_back(block->bytes());
    const std::string lines = block->unpack();
    for (std::string_view rest = lines; !rest.empty();) {
      const std::string_view line = take_line(rest);
      history += fmt::format("{{{}\n", line.substr(line.find(',') + 1));
    }
    history += '\f';
  }
  seeds.push_back(history);
  const std::string start = R"({"kind":"started",AT,"journal":"j","parent":"p"})";
  const std::string key = quarantine_key("{}", {}).hex();
  for (
      const char* events : {
          R"({"kind":"quarantined",AT,KEY,"payload":"{}","errors":[{"location":"a.b","code":"low_confidence"}]}
{"kind":"carried",AT,KEY,"payload":"{}","quarantined_at":"2027-01-01T00:00:00.000Z","state":"open","seen_count":2}
{"kind":"escalated",AT,KEY}
{"kind":"closed",AT,KEY,"state":"redriven"})",
          R"({"kind":"accepted",AT,"format":"csv","payload_base64":"/w==","fields":"{\"a\":\" 1\"}","reading":"{}","coerced":["a"],"coerced_json":"{\"a\":1}","ledger_fields":{"key":["a"],"part_numbers":["b.*"],"ignored":["c"]}}
{"kind":"refused",AT,"length":2000000,"line":3}
{"kind":"skipped",AT,"payload":"{}","skipped_as":"cover","held":1})",
          R"({"kind":"halted",AT,"halt_id":"h","reason":"r"}
{"kind":"resumed",AT,"at_untrusted":true,"halt_id":"h","by":"ana","ignore_rate":3}
{"kind":"command",AT,"number":1,"command":"a.b.c","result":"{}"}
{"kind":"later",AT})"}) {
    seeds.push_back(
        replaced(replaced(start + "\n" + events, "AT", R"("at":"2027-03-01T00:00:00.000Z")"), "KEY",
                 fmt::format(R"("quarantine_key":"{}")", key)));
  }
  return seeds;
}

}  // namespace redtag::fuzz
