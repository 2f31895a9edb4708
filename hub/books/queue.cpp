#include "hub/books/queue.hpp"

#include <set>

namespace redtag::hub {
namespace {

constexpr std::string_view kConflictState = "conflict";
constexpr std::size_t kSearchedBytes = 512;
constexpr std::size_t kListedCauseBytes = 200;

// An entry is there because it was misread, so N5I2DL must turn up in a search for N512DL.
std::string search_form(std::string_view text) {
  constexpr std::string_view kLookAlikes = "oqilsbzg";
  constexpr std::string_view kDigits = "00115826";
  std::string form;
  for (const char letter : lower_case(text.substr(0, kSearchedBytes))) {
    if (const std::size_t at = kLookAlikes.find(letter); at != std::string_view::npos) {
      form += kDigits[at];
    } else if ((letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z')) {
      form += letter;
    }
  }
  return form;
}

// Text with nothing to search by must find nothing, and not everything.
std::string sought_form(std::string_view text) {
  std::string form = search_form(text);
  return form.empty() && !trimmed(text).empty() ? "?" : form;
}

std::string between_line_ends(const std::set<std::string>& items) {
  std::string text = "\n";
  for (const std::string& item : items) text.append(item).append("\n");
  return text;
}

}  // namespace

QueueMatch match_for(const QueueFilter& filter) {
  const std::string state = lower_case(filter.state);
  const auto named = kEntryStateNames.find(state);
  if (!state.empty() && state != kConflictState && (!named || is_closed(*named))) {
    fail(Fault::usage, "the state must be open, escalated or conflict");
  }
  const auto whole = [](std::string_view item) {
    return item.empty() ? "" : between_line_ends({std::string(item)});
  };
  const std::string_view field = trimmed(filter.field);
  return {.state = state,
          .illegible_only = filter.illegible,
          .tail = sought_form(filter.tail),
          .work_order = sought_form(filter.work_order),
          .station = whole(trimmed(filter.station)),
          .field = field.empty() ? "" : fmt::format("\n{}", field),
          .cause = whole(filter.cause)};
}

Time waiting_since(Database& database, std::uint64_t entry, const Evidence& evidence) {
  const Moment& at = evidence.quarantined_at;
  if (at.trusted && evidence.entry != 0) return at.time;
  return database.quarantine.first_received_at(entry);
}

Subject Queue::subject_of(std::string_view record) {
  static const LedgerFields kUsualFields;
  if (document_.parse(record)) return {};
  identity_.compute(document_, kUsualFields);
  const std::string_view work_order = identity_.lead();
  return {std::string(identity_.ledger_key().substr(work_order.size() + 1)),
          std::string(work_order)};
}

void Queue::relist(const FleetEntry& entry) {
  if (is_closed(entry.state) && !entry.conflict) return database_.queue.remove(entry.id);
  const Evidence evidence = database_.quarantine.evidence(entry.id).value_or(Evidence{});

  std::set<std::string> stations;
  for (const Holding& holding : database_.quarantine.holdings(entry.id)) {
    stations.insert(holding.station);
  }
  std::set<std::string> causes;
  for (const Violation& violation : evidence.violations) {
    causes.insert(shortened(printable(located_cause(violation)), kListedCauseBytes));
  }
  if (causes.empty()) causes = {"record: its verdict is in a gap"};
  if (entry.conflict) causes = {"record: its corrections disagree, or one is missing"};

  const std::string_view record = evidence.record().json();
  const Subject subject = subject_of(record);
  const std::string tail = search_form(subject.tail);
  const std::string work_order = search_form(subject.work_order);
  database_.queue.save(
      {.since = waiting_since(database_, entry.id, evidence),
       .entry = entry.id,
       .state = std::string(entry.conflict ? kConflictState : kEntryStateNames.of(entry.state)),
       .legible = !tail.empty() && !work_order.empty(),
       .tail = tail.empty() ? search_form(record) : tail,
       .work_order = work_order.empty() ? search_form(record) : work_order,
       .stations = between_line_ends(stations),
       .causes = between_line_ends(causes)});
}

}  // namespace redtag::hub
