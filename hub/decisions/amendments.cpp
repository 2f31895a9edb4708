#include "agent/protocol/entry_report.hpp"
#include "agent/protocol/judged.hpp"
#include "hub/books/books.hpp"
#include "hub/commands/rollout.hpp"
#include "hub/decisions/decisions.hpp"
#include "hub/queries/reports.hpp"

namespace redtag::hub {
namespace {

// Today's rules of the station that filed the line, or those under which the hub did.
RuleSet rules_for(Hub& hub, const StoredLine& line) {
  const StoredBlock stored = hub.database.blocks.at(line.filed.block);
  if (stored.station != kHubName) return rules_of(hub, stored.station);
  RulesHash hash;
  with_block(hub.database, stored, [&](const Block& block) {
    const std::string events = block.unpack();
    std::string_view rest = events;
    for (std::uint64_t skip = line.filed.sequence - block.first(); skip > 0; --skip)
      take_line(rest);
    hash = Json::parse(take_line(rest))["rules"].hash<RulesHash>();
  });
  return compile_with_lists(hub, rules_text(hub, hash));
}

void note_amendment(Trail& trail, const StoredLine& line, Standing standing,
                    const Signature& signature, const Fill& details) {
  trail.note(kAmendedKind, signature, [&](JsonWriter& json) {
    json.number("line", line.cursor).text("line_id", line.id.hex());
    details(json.text("standing", kStandingNames.of(standing)));
  });
}

}  // namespace

bool supersede(Hub& hub, std::uint64_t line, const Record& record, const Decider& decider,
               const Rows& rows) {
  require_signature(decider.signature, true);
  Database& database = hub.database;
  bool valid = true;
  Trail::write(hub, rows, [&](Trail& trail, const Rows& answer) {
    const StoredLine old = database.ledger.at(line);
    if (old.standing != Standing::live) {
      fail(Fault::refused, "line {} is already {}", line, kStandingNames.of(old.standing));
    }
    const RuleSet rules = decider.rules ? *decider.rules : rules_for(hub, old);
    const Judged judged(rules, {&record, 1});
    valid = judged.valid();
    if (!valid) {
      return answer([&](JsonWriter& json) {
        report_violations(json.text("outcome", "invalid").number("line", line),
                          judged.violations());
      });
    }

    const std::string_view filed = judged.lines().front().json();
    const LedgerFields& fields = rules.ledger_fields();
    const auto cursor_now = [&] {
      return Ledger(database).find(filed, fields).value_or(StoredLine{}).cursor;
    };
    if (cursor_now() == line) fail(Fault::refused, "that record is line {} itself", line);
    keep_rules(hub, trail, rules, decider.signature);
    note_amendment(trail, old, Standing::superseded, decider.signature, [&](JsonWriter& json) {
      json.text("rules", rules.hash().hex()).object("ledger_fields").texts("key", fields.key);
      json.texts("part_numbers", fields.part_numbers).texts("ignored", fields.ignored).end_object();
      json.bytes("record", filed);
    });
    answer([&](JsonWriter& json) {
      json.text("outcome", "superseded").number("line", line).number("replaced_by", cursor_now());
    });
  });
  return valid;
}

void set_standing(Hub& hub, std::uint64_t line, Standing standing, const Signature& signature,
                  const Rows& rows) {
  require_signature(signature, true);
  Trail::write(hub, rows, [&](Trail& trail, const Rows& answer) {
    const StoredLine stored = hub.database.ledger.at(line);
    const bool changes = stored.standing != standing;
    if (changes) note_amendment(trail, stored, standing, signature, [](JsonWriter&) {});
    answer([&](JsonWriter& json) {
      json.text("outcome", changes ? change_name(standing) : "unchanged").number("line", line);
    });
  });
}

}  // namespace redtag::hub
