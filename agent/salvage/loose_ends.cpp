#include "agent/salvage/loose_ends.hpp"

#include <algorithm>

namespace redtag {
namespace {

// They are kept among the new store's notes, since there may be many.
constexpr std::string_view kOrphanNotes = "orphan/";

// What the readable events say of an entry that has lost its own.
struct Orphan {
  Sequence sighting{};
  std::uint64_t seen_count = 0;
  bool closed = false;

  static auto fields(auto& self) { return std::tie(self.sighting, self.seen_count, self.closed); }
};

// A `carried` event adds nothing to a seen-count that the hub knows to be higher.
void carry_entry(Desk& desk, Scan scan, const Moment& at, std::uint64_t seen_count) {
  scan.outcome = Outcome::quarantined;
  scan.retry = false;
  scan.held = {};
  desk.record(Carried{std::move(scan), at, EntryState::open, seen_count});
}

void judge_again(Desk& desk, const Event& event) {
  Scan scan = *event.as<Scan>();
  const Record record = scan.line.record;
  scan.key = quarantine_key(record.payload, scan.source.page);
  if (desk.store.quarantine().find(scan.key)) return;
  Judgement judgement;
  desk.judge(record, judgement, scan.line);
  scan.rules = desk.rules.hash();
  if (!judgement.skipped.empty()) return;
  if (!judgement.valid()) {
    scan.violations = std::move(judgement.violations);
    carry_entry(desk, std::move(scan), desk.now, 1);
  } else if (!desk.already_filed()) {
    scan.outcome = Outcome::accepted;
    scan.key = {};
    scan.ledger_fields = desk.ledger_fields();
    scan.held = event.sequence;
    desk.record(std::move(scan));
  }
}

std::uint64_t count_open_entries(Transaction& store) {
  std::uint64_t open = 0;
  store.quarantine().each_after({}, [&](const NumberedEntry& stored) {
    if (!is_closed(stored.entry.state)) ++open;
    return true;
  });
  return open;
}

}  // namespace

void LooseEnds::see_verdict(Sequence held) {
  // An earlier salvage gives old records their verdicts late.
  if (held <= judged_until_) return;
  if (std::exchange(verdicts_in_doubt_, false)) unjudged_.emplace_back(judged_until_, held - 1);
  judged_until_ = held;
}

void LooseEnds::see(Transaction& store, const Event& event) {
  const auto* scan = event.as<Scan>();
  if (scan != nullptr) see_verdict(scan->held);
  const QuarantineKey* key = entry_key_of(event);
  if (!after_loss_ || key == nullptr || evidence_in(event) != nullptr ||
      store.quarantine().find(*key)) {
    return;
  }

  const std::string name = std::string(kOrphanNotes) + key->hex();
  Orphan orphan = store.note<Orphan>(name).value_or(Orphan{});
  if (scan != nullptr) {
    if (orphan.seen_count++ == 0) orphan.sighting = event.sequence;
    orphan.closed = orphan.closed || (scan->retry && scan->source.page.empty());
  } else {
    Entry said;
    fold(event, said);
    orphan.closed = orphan.closed || is_closed(said.state);
  }
  store.set_note(name, orphan);
}

void LooseEnds::reopen_entries(Staging& staging) {
  for (;;) {
    Desk desk = staging.desk();
    const auto row = desk.store.tables().first_from(TableId::notes, kOrphanNotes);
    if (!row || !row->key.starts_with(kOrphanNotes)) return;
    const auto orphan = from_bytes<Orphan>(row->value);
    desk.store.erase_note(std::string(row->key));
    if (orphan.closed || orphan.seen_count == 0) continue;
    desk.store.journal().visit(orphan.sighting, [&](const Event& event) {
      const Scan& scan = *event.as<Scan>();
      if (!desk.store.quarantine().find(scan.key))
        carry_entry(desk, scan, event.at, orphan.seen_count);
    });
  }
}

// Returns how many still wait.
std::uint64_t LooseEnds::settle_held(Staging& staging, const RuleSet& rules) {
  std::uint64_t waiting = 0;
  const Sequence end = staging.store().tally().sequence;
  const Sequence first = unjudged_.empty() ? judged_until_ : unjudged_.front().first;
  for (Sequence read = std::max(first, start_); read < end;) {
    Desk desk = staging.desk();
    desk.rules = rules;
    read = desk.store.journal().visit_block(read + 1, [&](const Event& event) {
      const auto* scan = event.as<Scan>();
      if (scan == nullptr || scan->outcome != Outcome::held) return;
      const auto holds_it = [&](const auto& range) {
        return range.first < event.sequence && event.sequence <= range.second;
      };
      if (event.sequence > judged_until_) ++waiting;
      if (std::ranges::any_of(unjudged_, holds_it)) judge_again(desk, event);
    });
  }
  return waiting;
}

void LooseEnds::tie(Staging& staging, const RuleSet& rules, Sequence judged_until,
                    Salvaged& state) {
  if (judged_until > judged_until_) {
    if (verdicts_in_doubt_) unjudged_.emplace_back(judged_until_, judged_until);
    judged_until_ = judged_until;
  }
  reopen_entries(staging);
  state.held = settle_held(staging, rules);
  state.held_after = judged_until_;
  state.open_entries = count_open_entries(staging.store());
}

}  // namespace redtag
