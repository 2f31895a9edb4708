#include "agent/station/restore.hpp"

#include "agent/station/halt.hpp"
#include "agent/station/station.hpp"
#include "agent/store/verify.hpp"

namespace redtag {
namespace {

// Where the store is built. What a killed restore left there is removed by the next.
class Staging {
 public:
  explicit Staging(const Path& data) : path_(data / "restoring") {
    remove_all(path_);
    make_folder(path_, 0770);
  }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() {
    std::error_code ignored;
    remove_all(path_, ignored);
  }

  const Path& path() const { return path_; }

 private:
  Path path_;
};

void begin_at_anchor(Store& store, const Anchor& anchor) {
  if (anchor.tally.sequence == Sequence{}) return;
  Transaction start(store, Transaction::Access::write);
  start.begin_at(anchor);
  // Only acked history is freed. The file does not say when the ack came.
  start.set_acked({anchor.position(), {anchor.tally.last_trusted_time, false}});
  start.commit();
}

// Returns whether the file has more.
bool replay_some(Store& store, ExportReader& reader,
                 const std::function<void(Sequence)>& on_progress) {
  Transaction step(store, Transaction::Access::write);
  bool more = true;
  while (more && !step.crowded()) {
    const auto block = reader.next();
    more = block.has_value();
    if (block) step.replay(*block);
  }
  step.commit();
  on_progress(step.tally().sequence);
  return more;
}

Anchor verified_end(Store& store) {
  Verification check;
  Transaction reading(store, Transaction::Access::read);
  while (!check.advance(reading)) {
  }
  if (check.reached.tally.origin.empty()) fail(Fault::malformed, "it holds no journal");
  return check.reached;
}

// The event that brought a rule set may have been freed before the export.
bool has_rules_in_force(Transaction& store) {
  return store.tables().get(TableId::rules, store.tally().rules.bytes()).has_value();
}

// Not through a Station, whose first write would journal its configuration under the old journal.
void continue_history(Store& store, const Config& config, const Clock& clock, Restored& restored) {
  Transaction writing(store, Transaction::Access::write);
  Document document;
  LineIdentity identity;
  Desk desk{writing,     config.rules,       moment_of(clock, writing.tally()),
            config.data, config.quota_bytes, document,
            identity};
  start_journal(desk, "restored from an export");
  restored.journal = desk.tally().journal;

  if (!has_rules_in_force(writing)) {
    const RulesHash wanted = desk.tally().rules;
    desk.record(RulesChanged{config.rules.hash(), config.rules.text()});
    if (wanted != config.rules.hash()) {
      restored.lost_rules = wanted;
      const std::string cause = fmt::format(
          "the export lacks the rule set {} that was in force; configure or push it again",
          wanted.hex().substr(0, 12));
      halt(desk, {.reason = cause});
    }
  } else if (desk.tally().configured_rules == config.rules.hash()) {
    // The hub's rules stay in force, and may name a site list that is not here.
    compile_rules(writing.rules_text(desk.tally().rules), config.data);
  }
  writing.commit();
}

}  // namespace

Restored restore_store(const Config& config, const Clock& clock, ExportReader& reader,
                       const std::function<void(Sequence)>& on_progress) {
  if (Store::exists_in(config.data)) {
    fail(Fault::refused, "{} has a store already; move it aside, or give another --data",
         config.data.native());
  }
  const Staging staging(config.data);
  Restored restored;
  {
    Store store(staging.path());
    begin_at_anchor(store, reader.manifest().anchor);
    while (replay_some(store, reader, on_progress)) {
    }
    restored.reached = verified_end(store);
    continue_history(store, config, clock, restored);
  }
  Store::move(staging.path(), config.data);
  return restored;
}

}  // namespace redtag
