#include "tests/simulation/audit.hpp"

#include "hub/oversight/verify.hpp"
#include "hub/queries/reports.hpp"

namespace redtag::simulation {
namespace {

std::string describe(const Cards& cards) {
  std::string text;
  for (const Card& card : cards) text += fmt::format(" {}/{}", card.work_order, card.chapter);
  return text;
}

void audit_station(StationBox& station) {
  const StationModel& model = station.model();
  const Json verified = station.rows("verify").at(0);
  demand(verified["received"].number() == model.verdicts().size(), "{} has received {}, not {}",
         station.name(), verified["received"].number(), model.verdicts().size());
  for (const std::string_view verdict : {"accepted", "duplicate", "quarantined", "held"}) {
    const auto is_it = [&](const auto& each) { return each.second == verdict; };
    demand(
        std::cmp_equal(verified[verdict].number(), std::ranges::count_if(model.verdicts(), is_it)),
        "{} miscounts what is {}", station.name(), verdict);
  }

  const std::vector<Json> listed = station.rows("list", R"({"state": "all"})");
  demand(listed.size() == model.entries().size(), "{} has {} entries, not {}", station.name(),
         listed.size(), model.entries().size());
  for (const Json& row : listed) {
    const StationModel::Entry& entry = model.entries().at(row["quarantine_key"].text());
    demand(row["state"].text() == kEntryStateNames.of(entry.state) &&
               row["seen_count"].number() == entry.sightings.size(),
           "{} lists {}", station.name(), row.print());
  }

  Cards ledger;
  for (const Json& row : station.rows("ledger")) {
    const Card card{std::stoul(row["record"]["work_order_id"].text().substr(3)),
                    static_cast<int>(row["record"]["ata_chapter"].number())};
    demand(ledger.insert(card).second, "{} has filed {} twice", station.name(), row.print());
  }
  demand(ledger == model.ledger(), "the ledger of {} is wrong", station.name());
}

void add_facts(EntryFacts& all, const EntryFacts& more) {
  all.sighted.insert(more.sighted.begin(), more.sighted.end());
  all.carried.insert(more.carried.begin(), more.carried.end());
  all.openings += more.openings;
  all.escalated |= more.escalated;
  all.dismissed |= more.dismissed;
  all.redriven |= more.redriven || !more.corrections.empty();
  for (const Cards& cards : more.corrections) {
    if (std::ranges::count(all.corrections, cards) == 0) all.corrections.push_back(cards);
  }
}

class HubAudit {
 public:
  explicit HubAudit(World& world)
      : world_(world),
        chronicle_(world.chronicle),
        box_(world.hub),
        stations_(box_.rows(hub::list_stations)),
        facts_in_order_(box_.decisions().facts) {}

  void run() {
    check_blocks();
    for (const StationBox* station : world_.in_service) check_history(*station);
    check_clashes();
    check_entries();
    check_ledger();
    check_commands();
    demand(box_.rows(hub::list_rejections).empty(), "the hub set an honest message aside");
    box_.rows(hub::verify);
  }

 private:
  // Nothing that the hub has acked is gone, unless a restore took it, and no byte has changed.
  void check_blocks() {
    hub::BlockTables& blocks = box_.hub().database.blocks;
    for (const auto& [hash, block] : chronicle_.blocks) {
      const auto stored = blocks.find(block.end);
      demand(!stored || blocks.bytes(stored->id) == block.bytes, "block {} has changed",
             hash.hex());
      if (stored && stored->folded != 0) {
        held_.insert(hash);
        facts_in_order_[stored->folded] = block.facts;
        continue;
      }
      demand(!block.acked || block.lost_with_hub, "the hub has lost acked event {}",
             number_of(block.end.sequence));
      world_.stage.note(block.acked ? "end: block lost with the hub" : "end: block never acked");
    }
  }

  bool is_reported(std::string_view list, const std::function<bool(const Json&)>& matches) const {
    return std::ranges::any_of(stations_, [&](const Json& station) {
      return std::ranges::any_of(station[list].elements(), matches);
    });
  }

  // Healing has seen to it that the hub lacks only what the station has freed.
  void check_history(const StationBox& station) {
    bool held_next = true;
    chronicle_.walk_back(station.model().head(), [&](const WrittenBlock& block) {
      const bool held = held_.contains(block.end.hash);
      const std::uint64_t last = number_of(block.end.sequence);
      if (!std::exchange(held_next, held) || held) return;
      const auto is_it = [&](const Json& gap) {
        return gap["origin"].text() == block.origin && gap["last"].number() == last;
      };
      demand(is_reported("gaps", is_it), "the gap up to event {} of {} is not reported", last,
             station.name());
      world_.stage.note("end: gap");
    });
  }

  void check_clashes() {
    std::set<ChainHash> followed;
    std::size_t clashes = 0;
    for (const ChainHash& hash : held_) {
      const Position& previous = chronicle_.blocks.at(hash).previous;
      if (previous == Position{} || followed.insert(previous.hash).second) continue;
      ++clashes;
      world_.stage.note("end: clash");
    }
    std::size_t reported = 0;
    for (const Json& station : stations_) reported += station["clashes"].elements().size();
    demand(reported == clashes, "the hub reports {} clashes, not {}", reported, clashes);
  }

  void check_entries() {
    std::map<std::string, EntryFacts> entries;
    for (const auto& [place, facts] : facts_in_order_) {
      due_.insert(facts.scanned.begin(), facts.scanned.end());
      for (const auto& [key, more] : facts.entries) {
        const auto again = [&, &all = entries[key]](auto paper) {
          return all.sighted.contains(paper);
        };
        if (std::ranges::any_of(more.sighted, again))
          world_.stage.note("end: judged on two clones");
        add_facts(entries[key], more);
      }
    }
    const std::vector<Json> listed =
        box_.rows([](hub::Hub& hub, const hub::Rows& rows) { list_entries(hub, {"all"}, rows); });
    demand(listed.size() == entries.size(), "the hub has {} entries, not {}", listed.size(),
           entries.size());
    for (const Json& row : listed) {
      const std::string key = row["quarantine_key"].text();
      const EntryFacts& facts = entries.at(key);
      check_count(key, facts, row);
      check_state(key, facts, row);
      if (facts.sighted.empty() && facts.carried.empty()) continue;
      const std::uint64_t paper = *(facts.sighted.empty() ? facts.carried : facts.sighted).begin();
      demand(payload_of(box_.hub(), key) == chronicle_.paperwork.paper(paper).payload,
             "the evidence of entry {} has changed", key);
    }
  }

  // Each paper counts once. Of those in a gap, the hub knows only how many a `carried` event
  // counts, and after a fork or a second opening it cannot tell which of them it has met elsewhere.
  void check_count(const std::string& key, const EntryFacts& facts, const Json& row) {
    PaperNumbers in_gaps;
    for (const auto& [hash, block] : chronicle_.blocks) {
      if (held_.contains(hash) || !block.facts.entries.contains(key)) continue;
      std::ranges::set_intersection(block.facts.entries.at(key).sighted, facts.carried,
                                    std::inserter(in_gaps, in_gaps.end()));
    }
    if (!in_gaps.empty()) world_.stage.note("end: entry counted across a gap");
    const std::size_t most = facts.sighted.size() + in_gaps.size();
    const std::size_t least = is_tangled(key) ? facts.sighted.size() : most;
    const std::uint64_t count = row["seen_count"].number();
    demand(count >= least && count <= most, "entry {} was seen {} to {} times, not {}", key, least,
           most, count);
    std::uint64_t shares = 0;
    for (const Json& share : row["stations"].elements()) shares += share["seen_count"].number();
    demand(shares == count, "the stations' counts of entry {} do not add up", key);
  }

  bool is_tangled(const std::string& key) const {
    std::map<std::string, std::size_t> openings;
    for (const auto& [hash, block] : chronicle_.blocks) {
      const auto found = block.facts.entries.find(key);
      if (found == block.facts.entries.end()) continue;
      if (chronicle_.forked_origins.contains(block.origin)) return true;
      if ((openings[block.origin] += found->second.openings) > 1) return true;
    }
    return false;
  }

  void check_state(const std::string& key, const EntryFacts& facts, const Json& row) {
    const std::string_view state = facts.redriven    ? "redriven"
                                   : facts.dismissed ? "dismissed"
                                   : facts.escalated ? "escalated"
                                                     : "open";
    const bool poisoned_at_hub = state == "open" && row["failed_corrections"].number_or(0) > 5;
    demand(row["state"].text() == state || poisoned_at_hub, "entry {} is {}, not {}", key,
           row["state"].text(), state);

    std::pair<Cards, std::size_t> ruling{{}, 1};
    if (!facts.corrections.empty()) ruling.first = facts.corrections.front();
    if (box_.decisions().settled.contains(key)) ruling = box_.decisions().settled.at(key);
    const auto& [filed, undisputed] = ruling;
    due_.insert(filed.begin(), filed.end());
    const bool conflict = facts.redriven && facts.corrections.size() != undisputed;
    demand(row["conflict"].flag_or() == conflict, "entry {} has {} corrections, and conflict is {}",
           key, facts.corrections.size(), !conflict);
    if (conflict) world_.stage.note("end: conflict");
  }

  void check_ledger() {
    Cards ledger;
    box_.hub().database.ledger.each_live([&](const hub::ListedLine& line) {
      demand(ledger.insert(chronicle_.paperwork.card_in(line.first.record)).second,
             "the hub has filed {} twice", line.first.record);
    });
    demand(ledger == due_, "the hub's ledger has\n{}\nand not\n{}", describe(ledger),
           describe(due_));
  }

  // One that is shown as cancelled has not run, unless a restore made either side forget that.
  void check_commands() {
    const bool forgetful = box_.was_restored() || !chronicle_.forked_origins.empty();
    box_.hub().database.commands.each([&](const hub::QueuedCommand& command) {
      if (command.name == "close" || command.pending()) return;
      std::set<std::string> met = chronicle_.command_ends[command.nonce];
      if (met.empty() || forgetful) met.insert("cancelled");
      const std::string state(hub::kCommandStateNames.of(command.state));
      demand(met.contains(state), "the hub takes {} ({}) for {}", command.reason, command.name,
             state);
    });
  }

  World& world_;
  Chronicle& chronicle_;
  HubBox& box_;
  std::vector<Json> stations_;
  std::map<std::uint64_t, Facts> facts_in_order_;
  std::set<ChainHash> held_;
  // The lines that the ledger should have.
  Cards due_;
};

}  // namespace

void audit(World& world) {
  for (StationBox* station : world.in_service) audit_station(*station);
  HubAudit(world).run();
}

}  // namespace redtag::simulation
