#include "agent/protocol/event.hpp"

namespace redtag {

std::string_view kind_of(const Event& event) {
  using namespace std::string_view_literals;
  return std::visit(
      Cases{[](const Scan& scan) { return kOutcomeNames.of(scan.outcome); },
            [](const EntryChange& entry) { return kChangeNames.of(entry.change); },
            [](const Carried&) { return "carried"sv; }, [](const Started&) { return "started"sv; },
            [](const RulesChanged&) { return "rules_changed"sv; },
            [](const PolicyChanged&) { return "policy_changed"sv; },
            [](const Halted&) { return "halted"sv; }, [](const Resumed&) { return "resumed"sv; },
            [](const CommandRun&) { return "command"sv; },
            [](const Salvaged&) { return "salvaged"sv; },
            [](const OtherEvent& other) { return other.kind; }},
      event.body);
}

const QuarantineKey* entry_key_of(const Event& event) {
  if (const auto* scan = event.as<Scan>()) {
    const bool about_an_entry =
        scan->outcome == Outcome::quarantined || scan->outcome == Outcome::seen_again;
    return about_an_entry ? &scan->key : nullptr;
  }
  if (const auto* change = event.as<EntryChange>()) return &change->key;
  if (const auto* carried = event.as<Carried>()) return &carried->scan.key;
  return nullptr;
}

const Scan* evidence_in(const Event& event) {
  if (const auto* carried = event.as<Carried>()) return &carried->scan;
  const auto* scan = event.as<Scan>();
  return scan != nullptr && scan->outcome == Outcome::quarantined ? scan : nullptr;
}

bool key_matches_evidence(const Event& event) {
  const Scan* scan = evidence_in(event);
  return scan == nullptr ||
         scan->key == quarantine_key(scan->line.record.payload, scan->source.page);
}

const LedgerFields& ledger_fields_of(const Event& event) {
  static const LedgerFields kDefault;
  const LedgerFields* named = nullptr;
  if (const auto* scan = event.as<Scan>()) named = scan->ledger_fields;
  if (const auto* change = event.as<EntryChange>()) named = change->ledger_fields;
  return named != nullptr ? *named : kDefault;
}

}  // namespace redtag
