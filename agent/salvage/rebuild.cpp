#include "agent/salvage/rebuild.hpp"

#include <algorithm>

#include "agent/station/halt.hpp"

namespace redtag {
namespace {

struct Contradiction {
  Sequence earlier;
};

void report_time(JsonWriter& json, std::string_view key, const std::optional<Moment>& moment) {
  if (moment && moment->trusted) json.text(key, format_time(moment->time));
}

}  // namespace

Rebuild::Rebuild(const Config& config, const Clock& clock, Remains& remains)
    : config_(config),
      remains_(remains),
      staging_(config, clock),
      loose_ends_(remains.start().tally) {}

void Rebuild::lose_until(const Position& end) {
  Transaction& store = staging_.store();
  if (end.sequence <= store.tally().sequence) return;
  lost_.push_back({{store.journal().head(), end}, last_moment_, std::nullopt});
  store.lose_until(end);
  loose_ends_.see_loss();
}

void Rebuild::see(Transaction& store, const Event& event) {
  if (event.as<Scan>() != nullptr && evidence_in(event) != nullptr) {
    const auto stored = store.quarantine().find(*entry_key_of(event));
    if (stored) throw Contradiction{stored->entry.evidence};
  }
  for_each_filed(event, [&](const Line& line) {
    identity_.compute(line.json(), ledger_fields_of(event));
    if (const auto filed = store.ledger().find(identity_)) throw Contradiction{*filed};
  });
  if (!lost_.empty() && !lost_.back().before) lost_.back().before = event.at;
  last_moment_ = event.at;
  loose_ends_.see(store, event);
}

bool Rebuild::replay(const DamagedFile& file, Catalogue& catalogue,
                     const SalvageProgress& progress) {
  staging_.store().begin_at(remains_.start());
  for (Catalogue::Found& found : catalogue.blocks()) {
    if (!found.chosen) continue;
    const std::string bytes = file.read(found.offset, static_cast<std::size_t>(found.size));
    if (sha256({bytes}) != found.end.hash.digest) {
      found.chosen = false;
      continue;
    }
    lose_until(found.previous);
    std::string_view rest = bytes;
    Transaction& store = staging_.store();
    try {
      store.replay(Block::take(rest), [&](const Event& event) { see(store, event); });
    } catch (const Contradiction& with) {
      (found.proven ? catalogue.chosen_with(with.earlier) : found).chosen = false;
      return false;
    }
    progress("events rebuilt", number_of(found.end.sequence),
             number_of(catalogue.blocks().back().end.sequence));
  }
  if (remains_.end()) lose_until(remains_.end()->position());
  head_ = staging_.store().tally().sequence;
  return true;
}

void Rebuild::copy_tables() {
  const auto copy = [&](TableId table) {
    return remains_.each_row(
        table, [&](const Row& row) { staging_.store().tables().put(table, row.key, row.value); });
  };
  copy(TableId::rules);
  notes_whole_ = copy(TableId::notes);
}

// Where the ack is not known, all is sent again, and the hub counts nothing twice.
void Rebuild::keep_ack() {
  Transaction& store = staging_.store();
  Acked acked = remains_.acked();
  if (const auto loss = store.journal().loss_with(acked.position.sequence))
    acked.position = loss->after;
  if (!store.journal().passes_through(acked.position)) acked.position = remains_.start().position();
  store.set_acked(acked);
}

// The witness alone may be behind, and then a halt may be among what came after it.
bool Rebuild::knows_last_state() const {
  if (!remains_.end()) return false;
  if (remains_.end_is_certain() || lost_.empty()) return true;
  return remains_.end()->tally.sequence == head_ && lost_.back().loss.until.sequence != head_;
}

// Journals again what lost events had put in force.
void Rebuild::restore_settings(Desk& desk, const Tally& known, std::string_view by) {
  const Tally& tally = desk.tally();
  const Signature signature{by, "in force before the salvage"};
  const auto set_rules = [&](const RulesHash& rules, const Signature& signed_by) {
    if (!desk.store.tables().get(TableId::rules, rules.bytes())) return;
    const std::string text = desk.store.rules_text(rules);
    desk.record(RulesChanged{rules, text, signed_by});
  };
  if (tally.configured_rules != known.configured_rules) set_rules(known.configured_rules, {});
  if (tally.rules != known.rules) set_rules(known.rules, signature);
  if (tally.configured_policy != known.configured_policy)
    desk.record(PolicyChanged{known.configured_policy});
  if (tally.policy != known.policy) desk.record(PolicyChanged{known.policy, signature});

  if (const auto stale = tally.halt; stale && (!known.halt || known.halt->id != stale->id)) {
    desk.record(Resumed{stale->id, {by, "it was lifted by an event that is lost"}});
  }
  if (known.halt && !tally.halt)
    desk.record(Halted{known.halt->id, {known.halt->by, known.halt->cause}});
}

void Rebuild::continue_history(std::string_view by, std::string_view damaged_file) {
  copy_tables();
  keep_ack();
  Desk desk = staging_.desk();
  const Tally rebuilt = desk.tally();
  const Tally& last = remains_.end() ? remains_.end()->tally : rebuilt;
  const Tally& known = last.sequence == head_ ? last : rebuilt;
  parent_ = known.journal;
  // With nothing left of the old chain, the hub must see a new one, for which no old command holds.
  if (head_ == Sequence{}) desk.store.begin_at({});
  const std::string journal = to_hex(random_bytes(16));
  desk.record(Started{journal, parent_, "salvaged from a damaged store"});
  restore_settings(desk, known, by);
  if (!knows_last_state()) {
    halt(desk,
         {by, "the salvage could not read the end of the journal, where a halt may have been"});
  }
  keep_rules_in_force(desk, config_, known.rules.empty() ? config_.rules.hash() : known.rules);
  const RuleSet rules =
      desk.tally().rules == config_.rules.hash()
          ? config_.rules
          : compile_rules(desk.store.rules_text(desk.tally().rules), config_.data);

  Salvaged state{.signature = {by},
                 .damaged_file = damaged_file,
                 .last_command = std::max(last.last_command, rebuilt.last_command)};
  for (const Lost& lost : lost_) state.lost_events += lost.loss.events();
  loose_ends_.tie(staging_, rules, remains_.end() ? last.held_after : Sequence{}, state);
  staging_.desk().record(state);
  result_ = staging_.verify();
}

void Rebuild::report(JsonWriter& json) const {
  const Sequence start = remains_.start().tally.sequence;
  json.text("journal", journal()).text_if_any("parent", parent_);
  json.number("anchor", number_of(start)).number("sequence", number_of(head_));
  json.number("events", head_ - start - result_.lost_events)
      .number("lost_events", result_.lost_events);
  json.flag("end_certain", remains_.end_is_certain()).array("lost");
  for (const auto& [loss, after, before] : lost_) {
    json.object().number("first", number_of(loss.after.sequence + 1));
    json.number("last", number_of(loss.until.sequence));
    json.flag("at_hub", loss.until.sequence <= remains_.acked().position.sequence);
    report_time(json, "after", after);
    report_time(json, "before", before);
    json.end_object();
  }
  json.end_array().flag("notes_lost", !notes_whole_);
  if (remains_.end()) json.number("received_before", remains_.end()->tally.counts.received());
  result_.reached.tally.counts.write(json);
}

}  // namespace redtag
