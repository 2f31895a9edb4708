#include "agent/store/freeing.hpp"

#include <algorithm>

#include "agent/store/evidence.hpp"

namespace redtag {
namespace {

// Each may dirty a page of an index.
constexpr std::uint64_t kEventsFreedPerStep = 500;

void carry(Transaction& store, const Moment& now, const Scan& scan, const Entry& entry) {
  Event carried{.at = now,
                .body = Carried{scan, entry.quarantined_at, entry.state, entry.seen_count,
                                entry.failed_corrections, entry.correction}};
  store.append(carried);
}

// A closed entry goes with its evidence, unless something happened to it after `recent`.
void release_entry(Transaction& store, const Moment& now, const Event& event, Sequence recent) {
  const QuarantineKey* key = entry_key_of(event);
  const auto stored = key != nullptr ? store.quarantine().find(*key) : std::nullopt;
  if (!stored) return;
  store.quarantine().forget_event(stored->number, event.sequence);
  if (stored->entry.evidence != event.sequence) return;
  if (is_closed(stored->entry.state) && stored->entry.latest <= recent) {
    store.quarantine().forget(*stored);
  } else {
    carry(store, now, needed_evidence(event), stored->entry);
  }
}

}  // namespace

bool free_history(Transaction& store, const Moment& now) {
  const Tally& tally = store.tally();
  Anchor anchor = store.anchor();
  const Sequence start = anchor.tally.sequence;
  Sequence limit = store.acked().position.sequence;
  if (tally.counts.held > 0) limit = std::min(limit, tally.held_after);
  // Otherwise the same open entries could be carried round and round, freeing nothing.
  if (limit <= start || limit - start <= 2 * tally.counts.open_entries) return false;

  const Sequence recent = start + (limit - start) / 2;
  LineIdentity identity;
  while (anchor.tally.sequence - start < kEventsFreedPerStep) {
    const auto loss = store.journal().loss_with(anchor.tally.sequence + 1);
    if (loss && loss->until.sequence <= limit) {
      anchor.pass_over(loss->until);
      store.journal().erase(*loss);
    }
    const auto block = store.journal().block_with(anchor.tally.sequence + 1);
    if (!block || block->last() > limit) break;
    anchor.hash = block->end().hash;
    const Sequence last = store.journal().visit_block(block->first(), [&](const Event& event) {
      fold(event, anchor.tally);
      release_entry(store, now, event, recent);
      for_each_filed(event, [&](const Line& line) {
        identity.compute(line.json(), ledger_fields_of(event));
        store.ledger().erase(identity);
      });
    });
    store.journal().erase_block(last);
  }
  if (anchor.tally.sequence == start) return false;
  store.set_anchor(anchor);
  return true;
}

}  // namespace redtag
