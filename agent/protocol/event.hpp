#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "agent/protocol/ids.hpp"
#include "agent/protocol/policy.hpp"
#include "agent/rules/record.hpp"
#include "agent/rules/rule_set.hpp"
#include "platform/clock.hpp"
#include "platform/names.hpp"

// Everything that happens on a station. Each event stands alone: it can be understood and folded
// without the events before it. Events borrow their text.
namespace redtag {

struct Moment {
  Time time{};
  bool trusted = true;

  static auto fields(auto& self) { return std::tie(self.time, self.trusted); }
  bool operator==(const Moment&) const = default;
};

// Where a run of records came from.
struct Source {
  std::string_view file{};
  std::string_view job{};
  PageHash page{};

  bool operator==(const Source&) const = default;
};

// A person's name and their reason.
struct Signature {
  std::string_view by{};
  std::string_view reason{};
};

// A valid record on its way into the ledger.
struct Line {
  Record record{};
  std::string_view ledger_key{};
  // The fields that the rules coerced, and the record that this made. Empty otherwise.
  std::vector<std::string> coerced{};
  std::string_view coerced_json{};
  // In a correction: the ledger had this line already.
  bool duplicate = false;

  // What the ledger shows.
  std::string_view json() const { return coerced.empty() ? record.json() : coerced_json; }
};

enum class Outcome { accepted, duplicate, quarantined, seen_again, held, refused, skipped };
constexpr auto kOutcomeNames = names_for<Outcome>("accepted", "duplicate", "quarantined",
                                                  "seen_again", "held", "refused", "skipped");

// A record came in, or a held one had its turn.
struct Scan {
  Outcome outcome{};
  Source source{};
  // Only its `record` is set unless the outcome is accepted or duplicate.
  Line line{};
  // Empty when no rules were asked.
  RulesHash rules{};
  // Null for the default fields.
  const LedgerFields* ledger_fields = nullptr;
  // When quarantined or seen again.
  QuarantineKey key{};
  std::vector<Violation> violations{};
  // When skipped: what the rules call such a page.
  std::string_view skipped_as{};
  // A repeat that stays out of the halt window.
  bool retry = false;
  // The `held` event in which this record waited, or zero.
  Sequence held{};
};

enum class EntryState { open, escalated, redriven, dismissed };
constexpr auto kEntryStateNames =
    names_for<EntryState>("open", "escalated", "redriven", "dismissed");

constexpr bool is_closed(EntryState state) { return state >= EntryState::redriven; }

// `closed` is the hub's word that it has settled the entry itself.
enum class Change { redriven, correction_failed, escalated, dismissed, closed };
constexpr auto kChangeNames =
    names_for<Change>("redriven", "correction_failed", "escalated", "dismissed", "closed");

// Something was done about an open entry.
struct EntryChange {
  Change change{};
  QuarantineKey key{};
  Signature signature{};
  // For a correction: the rules that judged it, its records, and why it failed if it did.
  RulesHash rules{};
  const LedgerFields* ledger_fields = nullptr;
  std::vector<Line> lines{};
  std::vector<Violation> violations{};
  // When closed: how the hub settled it.
  EntryState closed_as = EntryState::dismissed;
};

// Names a correction by its lines, whatever their order and spelling.
using CorrectionId = Hash<struct CorrectionTag>;

// An entry written out again, so that the events that made it can be freed.
struct Carried {
  // The event that quarantined it.
  Scan scan{};
  Moment quarantined_at{};
  EntryState state{};
  std::uint64_t seen_count = 0;
  std::uint64_t failed_corrections = 0;
  CorrectionId correction{};
};

// The first event of a journal. One that continues another's chain names it as its parent.
struct Started {
  std::string_view journal{};
  std::string_view parent{};
  std::string_view reason{};
};

// A change of rules or policy that has no signature came from the station's own configuration.
struct RulesChanged {
  RulesHash rules{};
  std::string_view text{};
  Signature signature{};
};

struct PolicyChanged {
  Policy policy{};
  Signature signature{};
};

struct Halted {
  std::string_view halt_id{};
  // The reason is the halt's cause. Nobody signs a halt that a rate caused.
  Signature signature{};
};

struct Resumed {
  std::string_view halt_id{};
  Signature signature{};
  // How many of the next records stay out of the halt window.
  std::uint64_t ignore_rate = 0;
};

struct CommandRun {
  std::uint64_t number = 0;
  // The signed command as it came, and its result as a JSON object.
  std::string_view command{};
  std::string_view result{};
};

// The store was rebuilt from a damaged file. Lost events may have opened, closed, held or judged
// anything, so what no fold can tell any more is stated here.
struct Salvaged {
  Signature signature{};
  // The SHA-256 of the damaged file in hex, unless it was missing.
  std::string_view damaged_file{};
  std::uint64_t lost_events = 0;
  std::uint64_t open_entries = 0;
  std::uint64_t held = 0;
  Sequence held_after{};
  std::uint64_t last_command = 0;
};

// A kind that a later release added. It changes no table.
struct OtherEvent {
  std::string_view kind{};
};

using EventBody = std::variant<Scan, EntryChange, Carried, Started, RulesChanged, PolicyChanged,
                               Halted, Resumed, CommandRun, Salvaged, OtherEvent>;

struct Event {
  Sequence sequence{};
  Moment at{};
  EventBody body{};

  template <typename Body>
  const Body* as() const {
    return std::get_if<Body>(&body);
  }
};

std::string_view kind_of(const Event& event);

// The key of the entry that the event is about, or null.
const QuarantineKey* entry_key_of(const Event& event);

// The event that quarantined an entry, if this is that event or carries it; otherwise null.
const Scan* evidence_in(const Event& event);

// False only for evidence whose bytes do not give its key.
bool key_matches_evidence(const Event& event);

const LedgerFields& ledger_fields_of(const Event& event);

// Calls `visit(line)` for each line that the event puts in the ledger.
template <typename Visit>
void for_each_filed(const Event& event, Visit visit) {
  if (const auto* scan = event.as<Scan>()) {
    if (scan->outcome == Outcome::accepted) visit(scan->line);
  } else if (const auto* change = event.as<EntryChange>()) {
    if (change->change != Change::redriven) return;
    for (const Line& line : change->lines) {
      if (!line.duplicate) visit(line);
    }
  }
}

// One callable from several, for std::visit.
template <typename... Case>
struct Cases : Case... {
  using Case::operator()...;
};
template <typename... Case>
Cases(Case...) -> Cases<Case...>;

}  // namespace redtag
