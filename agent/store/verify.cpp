#include "agent/store/verify.hpp"

namespace redtag {
namespace {

void expect(bool holds, std::string_view what, Sequence at) {
  if (!holds) fail(Fault::damaged, "the store is damaged at event {}: {}", number_of(at), what);
}

// `latest` is the last event about the entry.
Entry fold_again(Transaction& store, const NumberedEntry& stored, const Event& latest) {
  Entry entry;
  const auto fold_event = [&](Sequence sequence) {
    if (sequence < stored.entry.evidence || sequence == latest.sequence) return;
    store.journal().visit(sequence, [&](const Event& event) { fold(event, entry); });
  };
  fold_event(stored.number);
  store.quarantine().each_later_event(stored.number, fold_event);
  fold(latest, entry);
  return entry;
}

void check_entry(Transaction& store, const Event& event, const QuarantineKey& key,
                 Verification& found) {
  expect(key_matches_evidence(event), "its payload does not match its key", event.sequence);
  const auto stored = store.quarantine().find(key);
  if (!stored || stored->number > event.sequence) {
    // An entry is freed or lost with the event that held its bytes, and later ones may outlast it.
    expect((found.anchor != Sequence{} || found.lost_events > 0) && evidence_in(event) == nullptr,
           "its entry is missing", event.sequence);
    return;
  }
  if (event.sequence == stored->entry.evidence) ++found.entries;
  if (event.sequence > stored->number) ++found.later_events;
  expect(event.sequence <= stored->entry.latest, "its entry lacks it", event.sequence);
  if (event.sequence == stored->entry.latest) {
    expect(fold_again(store, *stored, event) == stored->entry, "its entry differs from its history",
           event.sequence);
  }
}

void check_totals(Transaction& store, const Verification& found) {
  const Sequence head = store.tally().sequence;
  Tables& tables = store.tables();
  expect(found.reached.position() == store.journal().head(), "the chain ends elsewhere", head);
  expect(found.reached.tally == store.tally(), "the counters differ from the journal", head);
  expect(found.lines == store.ledger().index().size(), "the ledger has stray lines", head);
  expect(found.entries == tables.rows(TableId::entries) &&
             found.entries == store.quarantine().keys().size() &&
             found.later_events == tables.rows(TableId::history),
         "the quarantine has stray rows", head);
  tables.scan(TableId::rules, {}, [&](const Row& row) {
    expect(row.key == RulesHash{sha256({row.value})}.bytes(), "a rule set was changed", head);
    return true;
  });
  tables.bytes_used();
  tables.check_all(TableId::meta);
  tables.check_all(TableId::notes);
}

}  // namespace

bool Verification::advance(Transaction& store, std::uint64_t events) try {
  // Freeing changes the tables behind us, so the check then starts again.
  if (const Anchor now = store.anchor();
      now.tally.sequence != anchor || reached.tally.sequence == Sequence{}) {
    *this = {.anchor = now.tally.sequence, .reached = now};
  }

  LineIdentity identity;
  const auto check_event = [&](const Event& event) {
    fold(event, reached.tally);
    if (const QuarantineKey* key = entry_key_of(event)) check_entry(store, event, *key, *this);
    for_each_filed(event, [&](const Line& line) {
      identity.compute(line.json(), ledger_fields_of(event));
      expect(store.ledger().find(identity) == event.sequence, "its line is not in the ledger",
             event.sequence);
      ++lines;
    });
  };

  const Sequence pause = reached.tally.sequence + events;
  while (reached.tally.sequence < store.tally().sequence) {
    if (reached.tally.sequence >= pause) return false;
    const Sequence next = reached.tally.sequence + 1;
    if (const auto loss = store.journal().loss_with(next);
        loss && loss->after == reached.position()) {
      lost_events += loss->events();
      reached.pass_over(loss->until);
      continue;
    }
    const auto block = store.journal().block_with(next);
    expect(block && block->previous() == reached.position(), "the chain is broken", next);
    reached.hash = block->end().hash;
    store.journal().visit_block(next, check_event);
  }
  check_totals(store, *this);
  return true;
} catch (const Error& error) {
  // A sound row that makes no sense was reached through a damaged page.
  expect(error.fault() != Fault::malformed, error.what(), reached.tally.sequence);
  throw;
}

}  // namespace redtag
