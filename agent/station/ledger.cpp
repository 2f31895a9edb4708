#include "agent/station/ledger.hpp"

#include <set>

namespace redtag {

Sequence each_line_under(Desk& desk, std::string_view ledger_key, Sequence after, std::size_t limit,
                         const LineVisitor& visit) {
  // The index gives events in no order, so keep the earliest few.
  constexpr std::size_t kEventsKept = 10'000;
  std::set<Sequence> events;
  const auto keep = [&](Sequence event) {
    if (event > after) events.insert(event);
    if (events.size() > kEventsKept) events.erase(std::prev(events.end()));
    return true;
  };
  // A work order may itself hold a colon, so the lead may end at any of them.
  for (std::size_t end = 0; end <= std::min(ledger_key.size(), LedgerIndex::kMaxLeadBytes); ++end) {
    if (end == ledger_key.size() || end == LedgerIndex::kMaxLeadBytes || ledger_key[end] == ':') {
      desk.store.ledger().each_led_by(ledger_key.substr(0, end), keep);
    }
  }

  constexpr std::size_t kMostBytes = std::size_t{256} * 1024;
  std::size_t visited = 0;
  std::size_t bytes = 0;
  for (const Sequence sequence : events) {
    desk.store.journal().visit(sequence, [&](const Event& event) {
      for_each_filed(event, [&](const Line& line) {
        if (line.ledger_key != ledger_key) return;
        visit(event, line);
        ++visited;
        bytes += line.json().size();
      });
    });
    if (visited >= limit || bytes >= kMostBytes) return sequence;
  }
  return events.size() == kEventsKept ? *events.rbegin() : Sequence{};
}

void report_line(JsonWriter& json, const Event& event, const Line& line) {
  json.text("ledger_key", line.ledger_key).number("seq", number_of(event.sequence));
  json.text("filed_at", format_time(event.at.time));
  if (!event.at.trusted) json.flag("filed_at_untrusted", true);
  if (const auto* change = event.as<EntryChange>()) json.text("corrects", change->key.hex());
  if (!line.coerced.empty()) json.texts("coerced", line.coerced);
  json.raw("record", line.json());
}

}  // namespace redtag
