#include "tests/hub/rig.hpp"

#include "hub/oversight/verify.hpp"
#include "hub/trust/enrolment.hpp"

namespace redtag::hub {
namespace {

Path initialised(const Path& folder, const Clock& clock) {
  init_hub(folder, {.hosts = {"localhost"}}, clock, kAnn);
  return folder;
}

Scan failed_scan(std::string_view record, Outcome outcome) {
  return {.outcome = outcome,
          .line = {{.line = 1, .payload = record}},
          .key = key_of(record),
          .violations = {{"ata_chapter", "maximum", "too large", "It is too large."}}};
}

Publish appending_to(std::vector<Incoming>& published) {
  return [&](const std::string& topic, std::string payload) {
    published.push_back({topic, std::move(payload)});
  };
}

}  // namespace

QuarantineKey key_of(std::string_view record) { return quarantine_key(record, {}); }

Scribe::Scribe(std::string station, PrivateKey station_key, const Clock& clock)
    : id(std::move(station)),
      key(std::move(station_key)),
      origin(to_hex(random_bytes(8))),
      journal(origin),
      clock_(&clock) {
  const RuleSet rules = RuleSet::basic();
  write(Started{journal});
  write(RulesChanged{rules.hash(), rules.text()});
}

void Scribe::write(EventBody body) {
  std::string line;
  EventWriter().append(line, {head().sequence + 1, {clock_->now()}, std::move(body)});
  std::string_view bytes = blocks_.emplace_back(Block::seal(head(), line, 1));
  ends_.push_back(Block::take(bytes).end());
}

void Scribe::accept(std::string_view record, Outcome outcome, const LedgerFields* fields) {
  write(
      Scan{.outcome = outcome, .line = {{.line = 1, .payload = record}}, .ledger_fields = fields});
}

void Scribe::quarantine(std::string_view record, Outcome outcome) {
  write(failed_scan(record, outcome));
}

void Scribe::carry(std::string_view record, std::uint64_t seen_count, EntryState state) {
  write(Carried{failed_scan(record, Outcome::quarantined), {clock_->now()}, state, seen_count});
}

void Scribe::correct(std::string_view bad, std::string_view good) {
  write(EntryChange{.change = Change::redriven,
                    .key = key_of(bad),
                    .signature = {"bo"},
                    .lines = {{{.line = 1, .payload = good}}}});
}

Incoming Scribe::batch(std::size_t first, std::size_t end, bool anchor) const {
  end = std::min(end, size());
  std::string body;
  for (std::size_t index = first; index < end; ++index) body += blocks_[index];
  return message(Channel::journal,
                 Batch{origin, journal, 7, end_of(end), anchor}.sign(id, key, body));
}

Incoming Scribe::status(std::string report) {
  const Status status{session, ++beat_, true,         10, origin,           journal,
                      head(),  acked,   last_command, "", std::move(report)};
  return message(Channel::status, status.sign(id, key));
}

HubTest::HubTest()
    : hub(initialised(scratch / "hub", clock), clock),
      receiver(hub, appending_to(published)),
      dispatcher(hub, appending_to(published)) {}

void HubTest::TearDown() {
  if (!ends_sound) return;
  EXPECT_TRUE(rows([&](const Rows& out) { verify(hub, out); }).at(0)["ok"].flag_or());
}

Scribe HubTest::enrolled(const std::string& id, const Strings& groups) {
  enroll(hub, {id, scratch / id, groups}, kAnn);
  return {id, PrivateKey::from_file(scratch / id / "station.key"), clock};
}

std::vector<Ack> HubTest::deliver(const std::vector<Incoming>& messages) {
  published.clear();
  receiver.receive(messages);
  std::vector<Ack> acks;
  for (const Incoming& message : std::exchange(published, {})) {
    const std::string station = Topic::parse(message.topic).value_or(Topic{}).station;
    acks.push_back(Ack::from(Envelope::open(message.payload, station, hub.keys.all())));
  }
  return acks;
}

Ack HubTest::ack_of(const Incoming& message) { return deliver({message}).at(0); }

std::vector<Json> HubTest::rows(const std::function<void(const Rows&)>& report) {
  std::vector<Json> all;
  report([&](const Fill& fill) { all.push_back(Json::parse(json_object(fill))); });
  return all;
}

Json HubTest::station_row(std::size_t index) {
  return rows([&](const Rows& out) { list_stations(hub, out); }).at(index);
}

Json HubTest::entry(std::string_view record) {
  return rows([&](const Rows& out) { show_entry(hub, key_of(record).hex(), out); }).at(0);
}

Strings HubTest::ledger() {
  Strings records;
  hub.database.ledger.each_live(
      [&](const ListedLine& line) { records.emplace_back(line.first.record); });
  return records;
}

}  // namespace redtag::hub
