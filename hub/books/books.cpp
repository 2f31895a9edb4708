#include "hub/books/books.hpp"

namespace redtag::hub {

void Books::fold(const StoredBlock& stored, const Block& block,
                 const std::function<void(const Event&)>& observe) {
  block.for_each_event(reader_, [&](const Event& event) {
    fold(stored, event);
    // A note has its block to itself.
    if (stored.station == kHubName && event.as<OtherEvent>() != nullptr) {
      fold_note({stored.id, event.sequence}, event.at.time, Json::parse(block.unpack()));
    }
    if (observe) observe(event);
  });
}

void Books::fold(const StoredBlock& stored, const Event& event) {
  const EventPlace place{stored.id, event.sequence};
  if (const QuarantineKey* key = entry_key_of(event)) {
    quarantine_.fold(stored, event, *key);
  } else if (const auto* scan = event.as<Scan>()) {
    // A duplicate is filed too: the event that it repeats may be in a gap.
    if (scan->outcome != Outcome::accepted && scan->outcome != Outcome::duplicate) return;
    ledger_.file_scanned(scan->line.json(), ledger_fields_of(event), place, event.at.time);
  } else if (const auto* changed = event.as<RulesChanged>()) {
    database_.rules.add(changed->text);
    database_.rules.add_change(stored.station, place, changed->rules);
  }
}

void Books::fold_note(const EventPlace& place, Time at, const Json& note) {
  const std::string kind = note["kind"].text();
  const std::string by = note["by"].text_or();
  const std::string reason = note["reason"].text_or();
  const Grounds grounds{at, {by, reason}};

  if (kind == kSettledKind) {
    quarantine_.settle(note["quarantine_key"].hash<QuarantineKey>(), note["correction"].number(1),
                       grounds);
  } else if (kind == kAmendedKind) {
    const Standing standing = kStandingNames.find(note["standing"].text()).value_or(Standing::live);
    const std::uint64_t line = note["line"].number();
    if (standing != Standing::superseded) return ledger_.set_standing(line, standing, grounds);
    const Json fields = note["ledger_fields"];
    ledger_.supersede(
        line, note.bytes("record"),
        {fields["key"].texts(), fields["part_numbers"].texts(), fields["ignored"].texts()}, place,
        grounds);
  }
}

void with_block(Database& database, const StoredBlock& stored,
                const std::function<void(const Block&)>& visit) {
  const std::string bytes = database.blocks.bytes(stored.id);
  if (sha256({bytes}) == stored.end.hash.digest) {
    std::string_view rest = bytes;
    const Block block = Block::take(rest);
    if (block.previous() == stored.previous && block.last() == stored.end.sequence) {
      return visit(block);
    }
  }
  fail(Fault::damaged, "the block of {} that ends at event {} has been changed", stored.station,
       number_of(stored.end.sequence));
}

bool batch_covers(Database& database, Position end, const StoredBlock& block,
                  const Visit<StoredBlock>& visit) {
  while (end.sequence > block.end.sequence) {
    const auto later = database.blocks.find(end);
    if (!later || later->previous.sequence >= end.sequence) return false;
    if (visit) visit(*later);
    end = later->previous;
  }
  return end == block.end;
}

}  // namespace redtag::hub
