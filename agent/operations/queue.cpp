#include <algorithm>
#include <deque>

#include "agent/operations/causes.hpp"
#include "agent/operations/steps.hpp"
#include "agent/protocol/entry_report.hpp"
#include "agent/station/entries.hpp"
#include "agent/store/evidence.hpp"

namespace redtag {
namespace {

constexpr std::uint64_t kEntriesPerListStep = 5000;
constexpr std::size_t kHistoryShown = 1000;
constexpr std::size_t kHistoryBytesShown = std::size_t{1} << 20U;

class EntryFilter {
 public:
  explicit EntryFilter(const Json& arguments)
      : state_(lower_case(arguments["state"].text_or())),
        job_(arguments["job"].text_or()),
        text_(lower_case(arguments["text"].text_or())) {
    if (arguments["field"]) field_ = arguments["field"].text();
    if (!state_.empty() && state_ != "all" && !kEntryStateNames.find(state_)) {
      arguments["state"].reject("must be open, escalated, redriven, dismissed or all");
    }
  }

  bool passes(const Entry& entry, Journal& journal) const {
    return state_passes(entry.state) && (job_.empty() || entry.job == job_) &&
           field_passes(entry) && text_passes(entry, journal);
  }

 private:
  bool state_passes(EntryState state) const {
    return state_.empty() ? !is_closed(state)
                          : state_ == "all" || state_ == kEntryStateNames.of(state);
  }

  // "parts" also finds "parts.0.serial".
  bool field_passes(const Entry& entry) const {
    return !field_ || std::ranges::any_of(entry.violations, [&](const Violation& violation) {
      return violation.location == *field_ || violation.location.starts_with(*field_ + ".");
    });
  }

  bool text_passes(const Entry& entry, Journal& journal) const {
    if (text_.empty()) return true;
    bool found = false;
    journal.visit(entry.evidence, [&](const Event& event) {
      const Record& record = needed_evidence(event).line.record;
      found = lower_case(record.payload).find(text_) != std::string::npos ||
              lower_case(record.fields).find(text_) != std::string::npos;
    });
    return found;
  }

  std::string state_;
  std::optional<std::string> field_;
  std::string job_;
  std::string text_;
};

struct ListCursor {
  Sequence after{};
  std::uint64_t examined = 0;
  Causes causes;

  static auto fields(auto& self) { return std::tie(self.after, self.examined, self.causes); }
};

void report_groups(Step& step, const Causes& causes) {
  for (const Causes::Group& group : causes.commonest_first()) {
    step.add_row([&](JsonWriter& json) {
      json.text("location", group.location).text("code", group.code).text("cause", group.cause);
      json.number("entries", group.count).text("oldest_key", group.example);
    });
  }
}

// A stuck engine can be seen a million times. The first event and the latest ones tell the story.
void report_story(JsonWriter& json, Transaction& store, const NumberedEntry& stored) {
  std::deque<Sequence> later;
  std::uint64_t events = 0;
  store.quarantine().each_later_event(stored.number, [&](Sequence event) {
    ++events;
    later.push_front(event);
    if (later.size() == kHistoryShown) later.pop_back();
  });
  const auto told = [&](Sequence sequence) {
    return json_object([&](JsonWriter& step) {
      store.journal().visit(sequence, [&](const Event& event) { report_history(step, event); });
    });
  };
  // Failed corrections come with their records, so the count alone is no bound.
  std::deque<std::string> steps;
  for (std::size_t bytes = 0; steps.size() < later.size() && bytes < kHistoryBytesShown;) {
    bytes += steps.emplace_front(told(later[steps.size()])).size();
  }
  json.array("history");
  if (stored.number > store.anchor().tally.sequence) json.raw({}, told(stored.number));
  for (const std::string& step : steps) json.raw({}, step);
  json.end_array().number("history_omitted", events - steps.size());
}

}  // namespace

void step_list(Step& step) {
  const EntryFilter filter(step.arguments);
  const bool grouped = step.arguments["group"].flag_or();
  auto cursor = step.cursor.empty() ? ListCursor{} : from_bytes<ListCursor>(step.cursor);
  Transaction& store = step.desk.store;

  bool paused = false;
  store.quarantine().each_after(cursor.after, [&](const NumberedEntry& stored) {
    cursor.after = stored.number;
    if (filter.passes(stored.entry, store.journal())) {
      grouped ? cursor.causes.add(stored.entry.violations, stored.entry.key.hex())
              : step.add_row([&](JsonWriter& json) { report_entry(json, stored.entry); });
    }
    paused = ++cursor.examined % kEntriesPerListStep == 0 || step.page_full();
    return !paused;
  });

  step.done = number_of(cursor.after);
  step.total = number_of(store.tally().sequence);
  if (paused) {
    step.next = to_bytes(cursor);
  } else if (cursor.examined < store.tables().rows(TableId::entries)) {
    // A damaged page header can hide rows, each of which would pass its checksum.
    fail(Fault::damaged, "the store is damaged: some entries cannot be reached");
  } else if (grouped) {
    report_groups(step, cursor.causes);
  }
}

void step_show(Step& step) {
  Transaction& store = step.desk.store;
  const NumberedEntry stored = entry_named(step.desk, step.arguments["key"].text());

  step.add_row([&](JsonWriter& json) {
    report_entry(json, stored.entry);
    store.journal().visit(stored.entry.evidence, [&](const Event& event) {
      const Scan& scan = needed_evidence(event);
      report_record(json.text("rules", scan.rules.hex()), scan.line.record);
      if (!is_closed(stored.entry.state))
        report_candidates(json, step.desk.rules, scan.line.record);
    });
    report_story(json, store, stored);
  });
}

}  // namespace redtag
