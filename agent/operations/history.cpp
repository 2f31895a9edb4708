#include "agent/operations/steps.hpp"
#include "agent/pages/page_store.hpp"
#include "agent/protocol/parts.hpp"
#include "agent/station/acks.hpp"
#include "agent/station/credentials.hpp"
#include "agent/station/damage.hpp"
#include "agent/station/ledger.hpp"
#include "agent/store/verify.hpp"

namespace redtag {
namespace {

constexpr std::uint64_t kEventsPerLedgerStep = 8000;
constexpr std::size_t kLinesPerKeyStep = 1000;

// Where a walk through the journal stands.
struct Walk {
  Sequence after{};
  // What happens during the walk is left out, so that it ends.
  Position end;

  static auto fields(auto& self) { return std::tie(self.after, self.end); }
};

Walk walk_of(Step& step) {
  Transaction& store = step.desk.store;
  const Sequence anchor = store.anchor().tally.sequence;
  if (step.cursor.empty()) return {anchor, store.journal().head()};
  const Walk walk = from_bytes<Walk>(step.cursor);
  if (walk.after < anchor) {
    fail(Fault::refused, "the history being read was freed meanwhile; try again");
  }
  return walk;
}

// Returns whether the walk goes on.
bool pause(Step& step, const Walk& walk) {
  step.done = number_of(walk.after);
  step.total = number_of(walk.end.sequence);
  if (walk.after < walk.end.sequence) step.next = to_bytes(walk);
  return !step.next.empty();
}

std::string trailer_for(Step& step, ExportTrailer trailer) {
  if (const Config& config = step.station.config(); config.mqtt && !config.mqtt->key.empty()) {
    const Tally& tally = step.desk.tally();
    const Batch run{
        .origin = tally.origin, .journal = tally.journal, .end = trailer.end, .anchor = true};
    trailer.signed_batch = run.sign(config.station_id, station_key(config));
  }
  return export_frame(trailer);
}

void ack_page(Step& step, const Receipt& receipt) {
  if (!receipt.whole) fail(Fault::refused, "this receipt is not for a whole image");
  const PageHash page{receipt.file};
  PageStore(step.desk.folder).mark_acked(page);
  step.add_row([&](JsonWriter& json) { json.text("page", page.hex()); });
}

}  // namespace

void step_ledger(Step& step) {
  const LineVisitor add_line = [&](const Event& event, const Line& line) {
    step.add_row([&](JsonWriter& json) { report_line(json, event, line); });
  };
  Walk walk = walk_of(step);
  if (const Json key = step.arguments["key"]) {
    walk.after = each_line_under(step.desk, key.text(), walk.after, kLinesPerKeyStep, add_line);
    if (walk.after == Sequence{}) return;
  } else {
    const Sequence stop = std::min(walk.end.sequence, walk.after + kEventsPerLedgerStep);
    while (walk.after < stop && !step.page_full()) {
      walk.after = step.desk.store.journal().visit_block(walk.after + 1, [&](const Event& event) {
        for_each_filed(event, [&](const Line& line) { add_line(event, line); });
      });
    }
  }
  pause(step, walk);
}

void step_verify(Step& step) {
  auto check = step.cursor.empty() ? Verification{} : from_bytes<Verification>(step.cursor);
  if (!check.advance(step.desk.store)) {
    step.next = to_bytes(check);
    step.done = number_of(check.reached.tally.sequence);
    step.total = number_of(step.desk.tally().sequence);
    return;
  }
  forget_damage(step.desk.folder);
  step.add_row([&](JsonWriter& json) {
    report_verified(json, check.anchor, check.reached, check.lost_events);
    json.number("ledger_lines", check.lines).number("entries", check.entries);
  });
}

void report_verified(JsonWriter& json, Sequence anchor, const Anchor& reached,
                     std::uint64_t lost_events) {
  json.flag("ok", true).number("events", reached.tally.sequence - anchor - lost_events);
  if (lost_events > 0) json.number("lost_events", lost_events);
  json.number("anchor", number_of(anchor)).number("sequence", number_of(reached.tally.sequence));
  json.text("hash", reached.hash.hex());
  reached.tally.counts.write(json);
}

void step_export(Step& step) {
  Transaction& store = step.desk.store;
  Walk walk = walk_of(step);
  if (step.cursor.empty()) {
    step.output = export_frame(ExportManifest{step.station.config().station_id, store.anchor()});
  }
  while (walk.after < walk.end.sequence && !step.page_full()) {
    if (const auto loss = store.journal().loss_with(walk.after + 1)) {
      step.output += trailer_for(step, {loss->after, "", loss->until});
      walk.after = loss->until.sequence;
    }
    const Block block = store.journal().needed_block(walk.after + 1);
    step.output += block.bytes();
    walk.after = block.last();
  }
  if (!pause(step, walk)) step.output += trailer_for(step, {walk.end, ""});
}

void step_ack(Step& step) {
  Desk& desk = step.desk;
  const Config& config = step.station.config();
  const std::string message = step.arguments["ack"].text();
  const Envelope envelope = Envelope::open(message, config.station_id, trusted_keys(desk, config));
  if (is_a<Receipt>(envelope)) return ack_page(step, Receipt::from(envelope));
  const Ack ack = Ack::from(envelope);
  const Position known = desk.store.acked().position;
  if (!ack.rewind && ack.held.sequence >= desk.store.anchor().tally.sequence &&
      !desk.store.journal().passes_through(ack.held)) {
    fail(Fault::refused, "this ack is for another journal");
  }
  const Position acked = position_after(desk, known, ack);
  if (acked != known) desk.store.set_acked({acked, desk.now});
  heed_fork(desk, ack);
  step.add_row([&](JsonWriter& json) {
    json.number("acked", number_of(acked.sequence));
    json.number("unsynced", desk.tally().sequence - acked.sequence);
  });
}

}  // namespace redtag
