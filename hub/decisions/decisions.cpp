#include "hub/decisions/decisions.hpp"

#include <set>

#include "agent/protocol/entry_report.hpp"
#include "agent/protocol/judged.hpp"
#include "hub/books/books.hpp"
#include "hub/commands/rollout.hpp"
#include "hub/queries/reports.hpp"

namespace redtag::hub {
namespace {

using enum RedriveOutcome;

constexpr std::uint64_t kEntriesPerCommit = 2000;

// Compiles each station's rules once.
class RulesByStation {
 public:
  RulesByStation(Hub& hub, const Decider& decider) : hub_(hub), given_(decider.rules) {}

  const RuleSet& of(const std::string& station) {
    if (given_) return *given_;
    if (const auto found = compiled_.find(station); found != compiled_.end()) return found->second;
    return compiled_.emplace(station, rules_of(hub_, station)).first->second;
  }

 private:
  Hub& hub_;
  std::optional<RuleSet> given_;
  std::map<std::string, RuleSet> compiled_;
};

void report_existing_lines(JsonWriter& json, Database& database, const Judged& judged) {
  std::set<std::string_view> keys;
  std::size_t shown = 0;
  json.array("existing_lines");
  for (const Line& line : judged.lines()) {
    if (!keys.insert(line.ledger_key).second) continue;
    database.ledger.each_live_under(line.ledger_key, [&](const ListedLine& existing) {
      if (++shown > kExistingLinesShown) return;
      report_line(json.object(), existing);
      json.end_object();
    });
  }
  json.end_array();
}

// Filing a line that a person has taken out would close the entry and show nothing for it.
void refuse_taken_out(Database& database, const Judged& judged, const RuleSet& rules) {
  Ledger ledger(database);
  for (const Line& line : judged.lines()) {
    const auto known = ledger.find(line.json(), rules.ledger_fields());
    if (known &&
        (known->standing == Standing::recalled || known->standing == Standing::superseded)) {
      fail(Fault::refused,
           "this is ledger line {0}, which was {1}; `amend {0} --restore` comes first",
           known->cursor, kStandingNames.of(known->standing));
    }
  }
}

// Whoever reads the ledger must be able to find the line, and to read it in only one way.
bool can_stand_as_written(const Judged& judged) {
  const auto repeated = [](const Violation& each) { return each.code == "repeated_key"; };
  return judged.readable() && std::ranges::none_of(judged.violations(), repeated) &&
         fmt::format(":{}:", judged.lines().front().ledger_key).find("::") == std::string::npos;
}

// An entry that is said to be corrected, where the hub lacks the correction, takes one again.
bool is_committed_already(Database& database, const FleetEntry& entry, const Judged& judged) {
  const std::vector<Correction> corrections = database.quarantine.corrections(entry.id);
  if (corrections.empty() && entry.state != EntryState::dismissed) return false;
  for (const Correction& correction : corrections) {
    if (correction.ruling != Ruling::filed || !judged.readable()) continue;
    if (is_same_correction(correction, judged.lines())) return true;
  }
  fail(Fault::refused, "entry {} is closed ({}), and this is not the correction that closed it",
       entry.key.hex(), kEntryStateNames.of(entry.state));
}

std::string reader_of(Database& database, const FleetEntry& entry) {
  if (const auto evidence = database.quarantine.evidence(entry.id)) return evidence->station;
  return database.quarantine.holdings(entry.id).at(0).station;
}

}  // namespace

bool redrive(Hub& hub, std::string_view key, std::span<const Record> records,
             const Decider& decider, const Rows& rows) {
  require_signature(decider.signature, false);
  if (records.empty()) fail(Fault::refused, "the correction holds no record");
  Database& database = hub.database;
  bool valid = true;
  Trail::write(hub, rows, [&](Trail& trail, const Rows& answer) {
    const FleetEntry entry = entry_named(database, key);
    const RuleSet rules = RulesByStation(hub, decider).of(reader_of(database, entry));
    const Judged judged(rules, records);
    if (is_committed_already(database, entry, judged)) {
      return answer([&](JsonWriter& json) {
        report_redrive(json, judged.result(entry.key, already_committed));
      });
    }

    valid = judged.valid();
    if (valid) refuse_taken_out(database, judged, rules);
    answer([&](JsonWriter& json) {
      report_redrive(json, judged.result(entry.key));
      if (valid) report_existing_lines(json, database, judged);
    });
    keep_rules(hub, trail, rules, decider.signature);
    trail.record(judged.change(entry.key, decider.signature));
    if (!valid && entry.state == EntryState::open &&
        entry.failed_corrections + 1 > Policy{}.poison_limit) {
      trail.record(EntryChange{Change::escalated, entry.key});
    }
  });
  return valid;
}

void check_correction(Hub& hub, std::string_view key, std::span<const Record> records,
                      JsonWriter& json) {
  Database& database = hub.database;
  database.read([&] {
    const FleetEntry entry = entry_named(database, key);
    const RuleSet rules = rules_of(hub, reader_of(database, entry));
    const Judged judged(rules, records);
    report_violations(json.flag("valid", judged.valid()), judged.violations());
    if (!judged.valid()) return;
    const std::vector<std::string> keys = judged.result(entry.key).ledger_keys;
    json.text("ledger_key", keys.front()).texts("ledger_keys", keys);
    report_existing_lines(json, database, judged);
  });
}

void accept_as_written(Hub& hub, std::string_view key, const Signature& signature,
                       const Rows& rows) {
  require_signature(signature, true);
  Database& database = hub.database;
  Trail::write(hub, rows, [&](Trail& trail, const Rows& answer) {
    const FleetEntry entry = entry_named(database, key);
    const Evidence evidence = database.quarantine.evidence(entry.id).value_or(Evidence{});
    const Record record = evidence.record();
    const RuleSet rules = rules_of(hub, reader_of(database, entry));
    const Judged judged(rules, {&record, 1});
    const bool again = is_committed_already(database, entry, judged);
    if (!judged.valid() && !can_stand_as_written(judged)) {
      fail(
          Fault::refused,
          "only a JSON object with its whole ledger key, and no repeated field, can be accepted as "
          "written; correct this one or dismiss it");
    }
    answer([&](JsonWriter& json) {
      report_redrive(json, judged.result(entry.key, again ? already_committed : committed));
      json.flag("override", !judged.valid());
    });
    if (again) return;
    refuse_taken_out(database, judged, rules);
    keep_rules(hub, trail, rules, signature);
    EntryChange change = judged.change(entry.key, signature);
    change.change = Change::redriven;
    trail.record(std::move(change));
  });
}

void redrive_all(Hub& hub, bool dry_run, const Decider& decider, const Rows& rows) {
  require_signature(decider.signature, false);
  RulesByStation rules_by_station(hub, decider);
  std::vector<FleetEntry> entries(1);
  while (!entries.empty()) {
    Trail::write(hub, rows, [&](Trail& trail, const Rows& answer) {
      entries = hub.database.quarantine.open_after(entries.back().id, kEntriesPerCommit);
      for (const FleetEntry& entry : entries) {
        const auto evidence = hub.database.quarantine.evidence(entry.id);
        if (!evidence) continue;
        const Record record = evidence->record();
        const RuleSet& rules = rules_by_station.of(evidence->station);
        const Judged judged(rules, {&record, 1});
        answer([&](JsonWriter& json) {
          report_redrive(json, judged.result(entry.key));
          if (dry_run) json.flag("dry_run", true);
        });
        if (!judged.valid() || dry_run) continue;
        keep_rules(hub, trail, rules, decider.signature);
        trail.record(judged.change(entry.key, decider.signature));
      }
    });
  }
}

void dismiss(Hub& hub, std::string_view key, const Signature& signature, const Rows& rows) {
  require_signature(signature, true);
  Trail::write(hub, rows, [&](Trail& trail, const Rows& answer) {
    const FleetEntry entry = entry_named(hub.database, key);
    if (entry.state == EntryState::redriven) {
      fail(Fault::refused, "entry {} was corrected and filed; `amend` can recall its line",
           entry.key.hex());
    }
    const bool open = !is_closed(entry.state);
    if (open) trail.record(EntryChange{Change::dismissed, entry.key, signature});
    answer([&](JsonWriter& json) {
      json.text("outcome", open ? "dismissed" : "already_dismissed");
      json.text("quarantine_key", entry.key.hex());
    });
  });
}

void settle(Hub& hub, std::string_view key, std::uint64_t correction, const Signature& signature,
            const Rows& rows) {
  require_signature(signature, true);
  Trail::write(hub, rows, [&](Trail& trail, const Rows& answer) {
    const FleetEntry entry = entry_named(hub.database, key);
    const std::size_t count = hub.database.quarantine.corrections(entry.id).size();
    if (count < 2 || correction < 1 || correction > count) {
      fail(Fault::refused, "entry {} has {}; `show` lists them", entry.key.hex(),
           counted(count, "correction"));
    }
    const auto members = [&](JsonWriter& json) {
      json.text("quarantine_key", entry.key.hex()).number("correction", correction);
    };
    trail.note(kSettledKind, signature, members);
    answer([&](JsonWriter& json) { members(json.text("outcome", "settled")); });
  });
}

}  // namespace redtag::hub
