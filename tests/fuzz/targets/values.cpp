// Values in the layout of platform/bytes.hpp. The first byte says where the rest goes: into a row
// of a real store, with a checksum that fits, or to an operation as its cursor, or to intake.

#include "agent/api/handover.hpp"
#include "agent/hotfolder/bookmark.hpp"
#include "agent/station/record_batch.hpp"
#include "agent/store/verify.hpp"
#include "tests/fuzz/targets/specimen.hpp"
#include "tests/fuzz/targets/target.hpp"
#include "tests/support/records.hpp"

namespace redtag::fuzz {
namespace {

struct Destination {
  std::function<void(Station&, std::string_view value)> take;
  std::string seed;
};

template <typename Value>
void decode(std::string_view bytes) {
  Value value{};
  if (refusal_of([&] { value = from_bytes<Value>(bytes); })) return;
  const std::string stored = to_bytes(value);
  promise(to_bytes(from_bytes<Value>(stored)) == stored, "a value is stored exactly");
}

void work_on(Station& station) {
  refusal_of([&] { read_everything(station); });
  perform(station, "resume", R"({"by": "ana", "reason": "r"})");
  perform(station, "redrive-all", R"({"by": "ana"})");
}

void add_rows(std::vector<Destination>& all, Tables& tables, TableId table, int most) {
  tables.scan(table, {}, [&](const Row& row) {
    const auto replace = [table, key = std::string(row.key)](Station& station,
                                                             std::string_view value) {
      station.write([&](Desk& desk) { desk.store.tables().put(table, key, value); });
      work_on(station);
    };
    all.push_back({replace, std::string(row.value)});
    return --most > 0;
  });
}

void take_handed_records(Station& station, std::string_view value) {
  const auto request = from_bytes<SubmitRequest>(value);
  check_source(request.source);
  Submission submission{request.source, request.records, request.report};
  Submission* const only = &submission;
  station.submit({&only, 1});
  promise_json_lines(submission.verdicts);
  perform(station, "resume", R"({"by": "ana", "reason": "r"})");
  const auto refusal = refusal_of([&] { read_everything(station); });
  promise(!refusal, "what intake took can be read", refusal ? refusal->what() : "");
}

std::vector<Destination> destinations() {
  std::vector<Destination> all;
  RecordBatch batch;
  batch.add({1, testing::bad_card(2)});
  batch.add({2, "a;b", "csv", testing::card(9), "{}"});
  batch.add({.line = 3, .oversize = Oversize{kMaxRecordBytes + 1, {}}});
  all.push_back({take_handed_records, to_bytes(SubmitRequest{{}, Report::all, batch.bytes()})});

  Specimen specimen;
  specimen.station().read([&](Desk& desk) {
    const std::string walk = to_bytes(Sequence{3}) + to_bytes(desk.store.journal().head());
    const std::string check = to_bytes(Verification{.reached = {}});
    for (const auto& [name, cursor] :
         std::vector<std::pair<std::string_view, std::string>>{{"ledger", walk},
                                                               {"export", walk},
                                                               {"verify", check},
                                                               {"list", check},
                                                               {"redrive-preview", check},
                                                               {"redrive-all", check},
                                                               {"resume", check}}) {
      const auto go_on = [operation = name](Station& station, std::string_view value) {
        perform(station, operation, R"({"by": "ana", "reason": "r"})", value);
      };
      all.push_back({go_on, cursor});
    }
    for (const auto& [name, seed] : std::vector<std::pair<std::string_view, std::string>>{
             {"anchor", to_bytes(Anchor{{}, desk.tally()})}, {"acked", to_bytes(Acked{})}}) {
      const auto store = [key = name](Station& station, std::string_view value) {
        station.write([&](Desk& same) { same.store.tables().put(TableId::meta, key, value); });
        work_on(station);
      };
      all.push_back({store, seed});
    }
    add_rows(all, desk.store.tables(), TableId::meta, 2);
    add_rows(all, desk.store.tables(), TableId::entries, 2);
    for (const TableId table : {TableId::keys, TableId::lines, TableId::journal}) {
      add_rows(all, desk.store.tables(), table, 1);
    }
  });
  return all;
}

const std::vector<Destination>& all_destinations() {
  static const std::vector<Destination> all = destinations();
  return all;
}

}  // namespace

void try_values(std::string_view input) {
  if (input.empty()) return;
  const std::size_t choice = static_cast<unsigned char>(input.front());
  input.remove_prefix(1);
  decode<Anchor>(input);
  decode<Entry>(input);
  decode<hotfolder::Bookmark>(input);
  decode<StepRequest>(input);
  decode<SubmitReply>(input);
  if (choice >= all_destinations().size()) return;
  Specimen specimen;
  refusal_of([&] { all_destinations()[choice].take(specimen.station(), input); });
}

Seeds value_seeds() {
  Seeds seeds;
  for (const Destination& each : all_destinations()) {
    seeds.push_back(static_cast<char>(seeds.size()) + each.seed);
  }
  seeds.push_back("\xFF" + to_bytes(hotfolder::Bookmark{.name = "a.csv", .reason = "r"}));
  return seeds;
}

}  // namespace redtag::fuzz
