// Simulated stations hand signed batches to the hub's own Receiver, with no broker between, while
// another thread asks what each page of the console asks.
#include <gtest/gtest.h>

#include <deque>
#include <thread>

#include "agent/protocol/event_writer.hpp"
#include "hub/audit/audit.hpp"
#include "hub/oversight/alerts.hpp"
#include "hub/oversight/verify.hpp"
#include "hub/queries/console_queries.hpp"
#include "hub/sync/receiver.hpp"
#include "hub/trust/enrolment.hpp"
#include "tests/bench/workload.hpp"
#include "tests/support/scratch.hpp"

namespace redtag::hub {
namespace {

using testing::time_of;
using testing::Took;
using testing::Workload;

constexpr unsigned kStations = 500;
constexpr std::size_t kStationsPerCommit = 50;
constexpr Signature kOperator{"bench", ""};

struct Traffic {
  std::uint64_t rounds = 0;
  std::uint32_t blocks_in_batch = 0;
  std::uint32_t records_in_block = 0;
  std::uint64_t bad_every = 0;
  std::uint64_t rounds_in_heartbeat = 0;

  std::uint64_t records() const { return kStations * rounds * blocks_in_batch * records_in_block; }
};

// Judges with the real rules, and writes a real journal that it does not keep.
class SimulatedStation {
 public:
  SimulatedStation(Hub& hub, const Path& keys, unsigned number)
      : id_(fmt::format("hangar-{:03}", number)),
        key_(enrolled(hub, keys / id_)),
        workload_(number) {}

  Incoming batch(const Traffic& traffic) {
    std::string blocks;
    for (std::uint32_t block = 0; block < traffic.blocks_in_batch; ++block) {
      std::string events;
      if (tally_.sequence == Sequence{}) {
        append(events, Started{id_});
        append(events, RulesChanged{rules().hash(), rules().text()});
      }
      for (std::uint32_t record = 0; record < traffic.records_in_block; ++record) {
        scan(events, (tally_.counts.received() + 1) % traffic.bad_every == 0);
      }
      const std::string bytes =
          Block::seal(head_, events, static_cast<std::uint32_t>(tally_.sequence - head_.sequence));
      head_ = {tally_.sequence, {sha256({bytes})}};
      blocks += bytes;
    }
    return {topic_of(id_, Channel::journal), Batch{id_, id_, 1, head_}.sign(id_, key_, blocks)};
  }

  Incoming heartbeat() {
    const std::string report = json_object([&](JsonWriter& json) {
      tally_.counts.write(json.text("state", "scanning").text("rules", rules().hash().hex()));
      json.object("window").number("records", tally_.window.records());
      json.number("violations", tally_.window.strikes(Strike::violation)).end_object();
    });
    const Status status{id_, ++beat_, true, 30, id_, id_, head_, head_, 0, "", report};
    return {topic_of(id_, Channel::status), status.sign(id_, key_)};
  }

 private:
  static const RuleSet& rules() {
    static const RuleSet kRules = RuleSet::basic();
    return kRules;
  }

  PrivateKey enrolled(Hub& hub, const Path& folder) const {
    enroll(hub, {id_, folder}, kOperator);
    return PrivateKey::from_file(folder / "station.key");
  }

  void scan(std::string& events, bool bad) {
    const std::string record = workload_.next(bad);
    Scan scan{.line = {{.line = 1, .payload = record}},
              .rules = rules().hash(),
              .violations = rules().judge(record, document_).violations};
    if (scan.violations.empty()) {
      identity_.compute(document_, rules().ledger_fields());
      scan.line.ledger_key = identity_.ledger_key();
    } else {
      scan.outcome = Outcome::quarantined;
      scan.key = quarantine_key(record, {});
    }
    append(events, std::move(scan));
  }

  void append(std::string& events, EventBody body) {
    const Event event{tally_.sequence + 1, {system_clock().now()}, std::move(body)};
    writer_.append(events, event);
    fold(event, tally_);
  }

  std::string id_;
  PrivateKey key_;
  Workload workload_;
  Document document_;
  LineIdentity identity_;
  EventWriter writer_;
  Tally tally_;
  Position head_;
  std::uint64_t beat_ = 0;
};

using Query = std::function<void(Hub&, JsonWriter&)>;

std::vector<std::pair<std::string, Query>> page_queries() {
  const auto queue = [](const QueueFilter& filter) -> Query {
    return [=](Hub& hub, JsonWriter& json) {
      query_causes(hub, filter, json);
      query_queue(hub, filter, {}, json);
    };
  };
  const auto aircraft = [](const AircraftQuery& query) -> Query {
    return [=](Hub& hub, JsonWriter& json) { query_aircraft(hub, query, json); };
  };
  const Query entry = [](Hub& hub, JsonWriter& json) {
    const auto open = hub.database.quarantine.open_after(0, 1);
    if (!open.empty()) query_entry(hub, open.front().key.hex(), json);
  };
  return {{"fleet", query_fleet},
          {"queue", queue({})},
          {"queue, by tail", queue({.tail = Workload::tail(7)})},
          {"queue, by work order", queue({.work_order = Workload(7).work_order(9)})},
          {"queue, by field", queue({.field = "ata_chapter"})},
          {"queue, by station", queue({.station = "hangar-007"})},
          {"queue, no match", queue({.tail = "G-NONE"})},
          {"entry", entry},
          {"aircraft, by tail", aircraft({.tail = Workload::tail(7)})},
          {"aircraft, by work order", aircraft({.work_order = Workload(7).work_order(9)})},
          {"aircraft, no match", aircraft({.tail = "G-NONE"})},
          {"alerts", [](Hub& hub, JsonWriter&) { current_alerts(hub); }},
          {"metrics", [](Hub& hub, JsonWriter&) { metrics_text(hub); }}};
}

// Goes round the pages until it is stopped.
void time_pages(const std::stop_token& stop, const Path& folder) {
  Hub hub(folder, system_clock());
  const auto queries = page_queries();
  std::map<std::string, std::vector<double>> times;
  std::map<std::string, double> most_processor;
  while (!stop.stop_requested()) {
    for (const auto& page : queries) {
      const Took took =
          time_of([&] { json_object([&](JsonWriter& json) { page.second(hub, json); }); });
      times[page.first].push_back(took.wall);
      most_processor[page.first] = std::max(most_processor[page.first], took.processor);
      std::this_thread::sleep_for(Milliseconds(100));
    }
  }
  fmt::print("{:<26}{:>6}{:>11}{:>10}{:>15}\n", "page", "runs", "median ms", "worst ms",
             "worst CPU ms");
  for (auto& [name, all] : times) {
    std::ranges::sort(all);
    fmt::print("{:<26}{:>6}{:>11.1f}{:>10.1f}{:>15.1f}\n", name, all.size(),
               all[all.size() / 2] * 1e3, all.back() * 1e3, most_processor[name] * 1e3);
  }
}

void print_took(std::string_view what, const Took& took) {
  fmt::print("{}: {:.1f} s, {:.1f} s of processor time\n", what, took.wall, took.processor);
}

class FleetBench : public ::testing::Test {
 protected:
  FleetBench() : hub(initialised(), system_clock()) {
    for (unsigned number = 0; number < kStations; ++number)
      stations.emplace_back(hub, scratch / "keys", number);
  }

  Path initialised() const {
    init_hub(scratch / "hub", {.hosts = {"localhost"}}, system_clock(), kOperator);
    return scratch / "hub";
  }

  // It counts only the hub's time: signatures, folding, commits and acks.
  void sync(const Traffic& traffic) {
    std::uint64_t acks = 0;
    Receiver receiver(hub, [&](const std::string&, const std::string&) { ++acks; });
    const std::uint64_t bytes_before = database_bytes();
    Took all;
    std::vector<Incoming> messages;
    for (std::uint64_t round = 0; round < traffic.rounds; ++round) {
      for (std::size_t index = 0; index < kStations; ++index) {
        messages.push_back(stations[index].batch(traffic));
        if (round % traffic.rounds_in_heartbeat == 0)
          messages.push_back(stations[index].heartbeat());
        if ((index + 1) % kStationsPerCommit != 0) continue;
        const Took took = time_of([&] { receiver.receive(std::exchange(messages, {})); });
        all = {all.wall + took.wall, all.processor + took.processor};
      }
    }
    EXPECT_GE(acks, traffic.rounds * kStations);
    const auto records = static_cast<double>(traffic.records());
    print_took(counted(traffic.records(), "record"), all);
    fmt::print("{:.0f} bytes a record in the database\n",
               static_cast<double>(database_bytes() - bytes_before) / records);
  }

  void expect_exact_counts(const Traffic& traffic) {
    const std::uint64_t bad = traffic.records() / traffic.bad_every;
    EXPECT_EQ(hub.database.ledger.last_cursor(), traffic.records() - bad);
    EXPECT_EQ(hub.database.alerts.count_open(), bad);
    std::uint64_t seen = 0;
    hub.database.quarantine.each([&](const FleetEntry& entry) { seen += entry.seen_count; });
    EXPECT_EQ(seen, bad);
    for (const EnrolledStation& station : hub.database.stations.all()) {
      EXPECT_EQ(station.tally.counts.received(), traffic.records() / kStations) << station.id;
      EXPECT_EQ(station.tally.counts.open_entries, bad / kStations) << station.id;
    }
  }

  std::uint64_t database_bytes() const {
    return Sqlite(hub.folder.database())
        .number("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
  }

  testing::Scratch scratch;
  Hub hub;
  std::deque<SimulatedStation> stations;
};

TEST_F(FleetBench, TwoMillionEventsWhilePagesAreRead) {
  const Traffic traffic{.rounds = 20,
                        .blocks_in_batch = 10,
                        .records_in_block = 20,
                        .bad_every = 10,
                        .rounds_in_heartbeat = 2};
  {
    const std::jthread reader(time_pages, hub.folder.root);
    sync(traffic);
  }
  expect_exact_counts(traffic);
  const Took audit = time_of([&] {
    EXPECT_GT(write_audit(hub, {.tail = Workload::tail(7)}, AuditFormat::bundle, "bench",
                          [](std::string_view) {}),
              0U);
  });
  print_took("the audit bundle of one tail", audit);
  print_took("verify", time_of([&] { verify(hub, [](const Fill&) {}); }));
  testing::print_load();
}

// The dearest case for the hub: each record comes alone, with its own signature and heartbeat.
TEST_F(FleetBench, OneRecordAtATime) {
  const Traffic traffic{.rounds = 20,
                        .blocks_in_batch = 1,
                        .records_in_block = 1,
                        .bad_every = 20,
                        .rounds_in_heartbeat = 1};
  sync(traffic);
  expect_exact_counts(traffic);
  testing::print_load();
}

}  // namespace
}  // namespace redtag::hub
