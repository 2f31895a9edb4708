#include "agent/station/restore.hpp"

#include "agent/station/staging.hpp"
#include "agent/station/station.hpp"

namespace redtag {
namespace {

void begin_at_anchor(Transaction& store, const Anchor& anchor) {
  store.begin_at(anchor);
  // Only acked history is freed. The file does not say when the ack came.
  store.set_acked({anchor.position(), {anchor.tally.last_trusted_time, false}});
}

void continue_history(Desk desk, const Config& config, Restored& restored) {
  start_journal(desk, "restored from an export");
  restored.journal = desk.tally().journal;
  const RulesHash wanted = desk.tally().rules;
  if (!keep_rules_in_force(desk, config, wanted)) {
    restored.lost_rules = wanted;
  } else if (desk.tally().configured_rules == config.rules.hash()) {
    // The hub's rules stay in force, and may name a site list that is not here.
    compile_rules(desk.store.rules_text(wanted), config.data);
  }
}

}  // namespace

Restored restore_store(const Config& config, const Clock& clock, ExportReader& reader,
                       const std::function<void(Sequence)>& on_progress) {
  if (Store::exists_in(config.data)) {
    fail(Fault::refused, "{} has a store already; move it aside, or give another --data",
         config.data.native());
  }
  Staging staging(config, clock);
  begin_at_anchor(staging.store(), reader.manifest().anchor);
  while (const auto block = reader.next()) {
    Transaction& store = staging.store();
    store.lose_until(block->previous());
    store.replay(*block);
    on_progress(block->last());
  }
  Restored restored;
  restored.reached = staging.verify().reached;
  // A journal's id is written to a file and sent in every batch, so it is as plain as a station's.
  if (!is_station_id(restored.reached.tally.origin)) fail(Fault::malformed, "it holds no journal");
  continue_history(staging.desk(), config, restored);
  staging.put_in_place();
  return restored;
}

}  // namespace redtag
