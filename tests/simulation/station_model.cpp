#include "tests/simulation/station_model.hpp"

#include "agent/protocol/commands.hpp"

namespace redtag::simulation {
namespace {

void note_state(EntryFacts& facts, EntryState state) {
  facts.escalated |= state == EntryState::escalated;
  facts.dismissed |= state == EntryState::dismissed;
  facts.redriven |= state == EntryState::redriven;
}

}  // namespace

void StationModel::follow(const Block& block) {
  demand(block.previous() == head_, "the chain breaks at event {}", number_of(block.first()));
  Facts facts;
  EventReader reader;
  block.for_each_event(reader, [&](const Event& event) {
    const Sequence sequence = event.sequence;
    stage_->note(fmt::format("event: {}", kind_of(event)), std::to_string(number_of(sequence)));
    if (!event.at.trusted) stage_->note("path: event under a doubted clock");
    std::visit(Cases{[&](const Scan& scan) { follow_scan(sequence, scan, facts); },
                     [&](const EntryChange& change) { follow_change(sequence, change, facts); },
                     [&](const Carried& carried) { follow_carried(sequence, carried, facts); },
                     [&](const CommandRun& run) { follow_command(run); },
                     [&](const Halted& halted) { follow_halt(halted); },
                     [&](const Resumed& resumed) { follow_resume(resumed); },
                     [&](const RulesChanged& changed) { follow_rules(changed); },
                     [&](const PolicyChanged& changed) {
                       violations_allowed_ = changed.policy.threshold.allowed_in(kHaltWindow);
                     },
                     [&](const Started& started) {
                       if (origin_.empty()) origin_ = started.journal;
                       if (!started.parent.empty()) stage_->note("path: new journal after a fork");
                     },
                     [](const auto&) {}},
               event.body);
  });
  demand(!must_halt_, "a flood of bad records did not halt the station");
  demand(handed_in_.empty(), "{} papers were answered and are not stored", handed_in_.size());
  head_ = block.end();
  chronicle_->blocks.try_emplace(head_.hash, WrittenBlock{block.previous(), head_, origin_,
                                                          std::string(block.bytes()), facts});
}

void StationModel::follow_scan(Sequence sequence, const Scan& scan, Facts& facts) {
  const std::uint64_t number = scan.line.record.line;
  demand(!must_halt_, "paper {} was taken before the halt that is due", number);
  demand(scan.line.record.payload == chronicle_->paperwork.paper(number).payload,
         "the bytes of paper {} have changed", number);

  const bool waited = scan.held != Sequence{};
  if (waited) {
    demand(halt_.empty() && !held_.empty() && held_.front() == std::pair{number, scan.held},
           "held paper {} was judged out of turn", number);
    held_.pop_front();
    stage_->note("path: held record judged");
  } else {
    demand(!handed_in_.empty() && handed_in_.front() == number, "paper {} is out of turn", number);
    handed_in_.pop_front();
  }
  const bool waits = !waited && (!halt_.empty() || !held_.empty());
  if (waits) held_.emplace_back(number, sequence);
  const Outcome due = waits ? Outcome::held : judge(sequence, number, facts);
  demand(scan.outcome == due, "paper {} is {}, not {}", number, kOutcomeNames.of(scan.outcome),
         kOutcomeNames.of(due));
  verdicts_[number] = kOutcomeNames.of(due == Outcome::seen_again ? Outcome::quarantined : due);
}

Outcome StationModel::judge(Sequence sequence, std::uint64_t number, Facts& facts) {
  const Paper& paper = chronicle_->paperwork.paper(number);
  if (!entries_.contains(paper.quarantine_key) && paper.card.passes(chapter_limit_)) {
    facts.scanned.insert(paper.card);
    const bool is_new = filed_.emplace(paper.card, sequence).second;
    if (is_new || !paper.has_page) add_to_window(false);
    return is_new ? Outcome::accepted : Outcome::duplicate;
  }
  const auto [place, is_new] =
      entries_.try_emplace(paper.quarantine_key, Entry{.evidence = sequence});
  place->second.sightings.insert(number);
  EntryFacts& said = facts.entries[paper.quarantine_key];
  said.sighted.insert(number);
  said.openings += is_new ? 1 : 0;
  if (is_new || (!paper.has_page && !is_closed(place->second.state))) add_to_window(true);
  return is_new ? Outcome::quarantined : Outcome::seen_again;
}

void StationModel::add_to_window(bool violation) {
  window_.push_back(violation);
  if (window_.size() > kHaltWindow) window_.pop_front();
  const auto violations = static_cast<std::uint64_t>(std::ranges::count(window_, true));
  must_halt_ = violation && violations > violations_allowed_;
}

StationModel::Entry& StationModel::entry_under(const QuarantineKey& key) {
  const auto found = entries_.find(key.hex());
  demand(found != entries_.end(), "there should be no entry {}", key.hex());
  return found->second;
}

void StationModel::follow_change(Sequence sequence, const EntryChange& change, Facts& facts) {
  Entry& entry = entry_under(change.key);
  demand(!is_closed(entry.state), "closed entry {} was changed", change.key.hex());
  Cards cards;
  for (const Line& line : change.lines) {
    cards.insert(chronicle_->paperwork.card_in(line.record.payload));
  }
  const bool valid =
      std::ranges::all_of(cards, [&](const Card& card) { return card.passes(chapter_limit_); });
  demand(valid == (change.change != Change::correction_failed), "a correction was misjudged");

  EntryFacts& said = facts.entries[change.key.hex()];
  switch (change.change) {
    case Change::redriven:
      entry.state = EntryState::redriven;
      said.corrections.push_back(cards);
      for (const Card& card : cards) filed_.emplace(card, sequence);
      break;
    case Change::correction_failed: break;
    case Change::escalated: entry.state = EntryState::escalated; break;
    case Change::dismissed: entry.state = EntryState::dismissed; break;
    case Change::closed:
      demand(chronicle_->decided.contains(change.key.hex()), "nobody closed {}", change.key.hex());
      entry.state = change.closed_as;
      break;
  }
  if (is_closed(entry.state)) chronicle_->decided.insert(change.key.hex());
  note_state(said, entry.state);
}

void StationModel::follow_carried(Sequence sequence, const Carried& carried, Facts& facts) {
  Entry& entry = entry_under(carried.scan.key);
  const Paper& first = chronicle_->paperwork.paper(*entry.sightings.begin());
  demand(carried.state == entry.state && carried.seen_count == entry.sightings.size() &&
             carried.scan.line.record.payload == first.payload,
         "entry {} changed as it was carried", first.quarantine_key);
  entry.evidence = sequence;
  EntryFacts& said = facts.entries[first.quarantine_key];
  said.carried = entry.sightings;
  note_state(said, entry.state);
}

void StationModel::follow_command(const CommandRun& run) {
  const SignedCommand command = SignedCommand::from(Envelope::reopen(run.command));
  const std::string outcome = Json::parse(run.result)["outcome"].text();
  stage_->note(fmt::format("command: {} {}", command.name, outcome),
               fmt::format("number {}, {}", run.number, command.reason));
  if (command.name == "close") return;
  demand(commands_.insert(command.nonce).second, "{} ({}) ran twice", command.reason, command.name);
  chronicle_->command_ends[command.nonce].insert(command.name == "cancelled" ? command.name
                                                                             : outcome);
}

void StationModel::follow_halt(const Halted& halted) {
  const bool by_rate = halted.signature.by.empty();
  demand(halt_.empty() && by_rate == std::exchange(must_halt_, false), "it halted for no reason");
  if (by_rate) stage_->note("path: halt by rate");
  halt_ = halted.halt_id;
  halted_by_hub_ = halted.signature.reason.starts_with("order");
}

// A resume that names no halt may lift one that the hub ordered just before it.
void StationModel::follow_resume(const Resumed& resumed) {
  const auto named = chronicle_->halts_to_lift.find(resumed.signature.reason);
  demand(named == chronicle_->halts_to_lift.end() || named->second == halt_ ||
             (named->second.empty() && halted_by_hub_),
         "{} lifted a halt that it did not name", resumed.signature.reason);
  halt_.clear();
  window_.clear();
}

void StationModel::follow_rules(const RulesChanged& changed) {
  const auto* limit = std::ranges::find(kChapterLimits, changed.text, rules_up_to);
  demand(limit != kChapterLimits.end(), "nobody wrote the rules {}", changed.rules.hex());
  chapter_limit_ = *limit;
}

void StationModel::free_up_to(const Position& anchor) {
  if (anchor.sequence == anchor_) return;
  anchor_ = anchor.sequence;
  stage_->note("path: history freed", std::to_string(number_of(anchor_)));
  demand(chronicle_->blocks.at(anchor.hash).acked, "history was freed without the hub's ack");
  demand(held_.empty() || held_.front().second > anchor_, "a held record was freed");
  std::erase_if(filed_, [&](const auto& line) { return line.second <= anchor_; });
  std::erase_if(entries_, [&](const auto& each) {
    if (each.second.evidence > anchor_) return false;
    demand(is_closed(each.second.state), "open entry {} was freed", each.first);
    return true;
  });
}

Cards StationModel::ledger() const {
  Cards cards;
  for (const auto& [card, sequence] : filed_) cards.insert(card);
  return cards;
}

}  // namespace redtag::simulation
