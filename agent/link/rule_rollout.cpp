#include "agent/link/command_steps.hpp"
#include "agent/station/redrive.hpp"
#include "agent/station/spare_lists.hpp"

namespace redtag {
namespace {

// Bounds the search for accepted records on a station that has lately seen few.
constexpr std::uint64_t kEventsSearched = 100'000;

// What other rules would have made of the records most recently accepted.
struct Rehearsal {
  std::uint64_t recent_accepted = 0;
  std::uint64_t would_fail = 0;
  std::optional<std::string> halt_cause;
};

const Scan* valid_scan_in(const Event& event) {
  const auto* scan = event.as<Scan>();
  const bool valid = scan != nullptr &&
                     (scan->outcome == Outcome::accepted || scan->outcome == Outcome::duplicate);
  return valid ? scan : nullptr;
}

Rehearsal rehearse(Desk& desk, const RuleSet& rules) {
  const Tally& tally = desk.tally();
  Journal& journal = desk.store.journal();
  const Sequence anchor = desk.store.anchor().tally.sequence;
  const Sequence end = tally.counts.held > 0 ? tally.held_after : tally.sequence;

  Sequence start = end;
  std::uint64_t found = 0;
  while (start > anchor && found < tally.policy.window && end - start < kEventsSearched) {
    start = journal.needed_block(start).previous().sequence;
    journal.visit_block(
        start + 1, [&](const Event& event) { found += valid_scan_in(event) != nullptr ? 1U : 0U; });
  }

  Rehearsal rehearsal;
  Window window;
  while (start < end) {
    start = journal.visit_block(start + 1, [&](const Event& event) {
      const Scan* scan = valid_scan_in(event);
      if (scan == nullptr || found-- > tally.policy.window) return;
      const Judgement judgement = rules.judge(scan->line.record.json(), desk.document);
      ++rehearsal.recent_accepted;
      rehearsal.would_fail += judgement.valid() ? 0U : 1U;
      if (window.add(tally.policy, judgement.violations, judgement.coerced) &&
          !rehearsal.halt_cause) {
        rehearsal.halt_cause = window.halt_cause(tally.policy);
      }
    });
  }
  return rehearsal;
}

struct Preview {
  BulkRedrive bulk{.dry_run = true};
  std::uint64_t open_entries = 0;
  std::uint64_t would_pass = 0;

  // Returns whether all the open entries have been tried.
  bool advance(Desk desk, const RuleSet& rules) {
    desk.rules = rules;
    return bulk.advance(desk, [&](const Redrive& redrive) {
      ++open_entries;
      would_pass += redrive.outcome == RedriveOutcome::committed ? 1U : 0U;
    });
  }

  static auto fields(auto& self) { return std::tie(self.bulk, self.open_entries, self.would_pass); }
};

}  // namespace

void step_set_rules(Step& step) {
  Desk& desk = step.desk;
  const RuleSet rules = in_context("the rules do not load, so the old ones stay", [&] {
    return compile_rules(step.arguments.bytes("text"), desk.folder);
  });
  const bool dry_run = step.arguments["dry_run"].flag_or();

  auto preview = step.cursor.empty() ? Preview{} : from_bytes<Preview>(step.cursor);
  if (step.cursor.empty()) preview.bulk.until = desk.tally().sequence;
  if (dry_run && !preview.advance(desk, rules)) {
    step.next = to_bytes(preview);
    return;
  }

  const Rehearsal rehearsal = rehearse(desk, rules);
  if (!dry_run && rehearsal.halt_cause && !step.arguments["force"].flag_or()) {
    fail(Fault::refused,
         "these rules would have halted the station on records that it accepted ({}); force them "
         "if that is meant",
         *rehearsal.halt_cause);
  }
  const RulesHash previous = desk.tally().rules;
  if (!dry_run && rules.hash() != previous) {
    desk.record(RulesChanged{rules.hash(), rules.text(), step.signature(false)});
    free_spare_lists(desk, step.station.config());
  }
  step.add_row([&](JsonWriter& json) {
    json.text("rules", rules.hash().hex()).text("previous_rules", previous.hex());
    json.flag("dry_run", dry_run).number("recent_accepted", rehearsal.recent_accepted);
    json.number("would_fail", rehearsal.would_fail);
    json.flag("would_halt", rehearsal.halt_cause.has_value());
    json.text_if_any("halt_cause", rehearsal.halt_cause.value_or(""));
    if (!dry_run) return;
    json.number("open_entries", preview.open_entries).number("would_pass", preview.would_pass);
  });
}

}  // namespace redtag
