#include "hub/commands/rollout.hpp"

#include "agent/lists/list_store.hpp"
#include "hub/commands/command_queue.hpp"

namespace redtag::hub {
namespace {

// Oldest first: what its journal says, what it has reported since, and what it has yet to report.
std::vector<RulesHash> rules_timeline(Hub& hub, const EnrolledStation& station) {
  std::vector<RulesHash> timeline = hub.database.rules.used_by(station.id);
  if (!station.tally.rules.empty()) timeline.push_back(station.tally.rules);
  for (const QueuedCommand& push :
       hub.database.commands.named(station.id, kCommandNames.of(CommandName::set_rules))) {
    const bool unreported = push.state == CommandState::done &&
                            push.origin == station.tally.origin &&
                            push.number > station.tally.last_command;
    if (!unreported && (!push.pending() || push.cancelling)) continue;
    const Json args = Json::parse(push.args);
    if (!args["dry_run"].flag_or()) timeline.push_back({sha256({args.bytes("text")})});
  }
  timeline.erase(std::unique(timeline.begin(), timeline.end()), timeline.end());
  return timeline;
}

std::uint64_t queue_rules(Hub& hub, Trail& trail, const std::string& text, const Push& push,
                          const Signature& signature) {
  trail.note("rules_pushed", signature, [&](JsonWriter& json) {
    json.text("station_id", push.target).text("rules", RulesHash{sha256({text})}.hex());
    json.flag("force", push.force).flag("dry_run", push.dry_run);
  });
  return queue_command(hub, trail, push.target, CommandName::set_rules, signature,
                       [&](JsonWriter& json) {
                         json.bytes("text", text).flag("force", push.force);
                         json.flag("dry_run", push.dry_run);
                       });
}

}  // namespace

std::vector<std::uint64_t> push_rules(Hub& hub, const RuleSet& rules, const Push& push,
                                      const Signature& signature) {
  std::vector<std::uint64_t> queued;
  Trail::write(hub, [&](Trail& trail) {
    keep_rules(hub, trail, rules, signature);
    for (const EnrolledStation& station : stations_named(hub.database, push.target)) {
      queued.push_back(
          queue_rules(hub, trail, rules.text(), {station.id, push.force, push.dry_run}, signature));
    }
  });
  return queued;
}

std::vector<std::uint64_t> roll_back_rules(Hub& hub, const std::string& target,
                                           const Signature& signature) {
  std::vector<std::uint64_t> queued;
  Trail::write(hub, [&](Trail& trail) {
    for (const EnrolledStation& station : stations_named(hub.database, target)) {
      const std::vector<RulesHash> timeline = rules_timeline(hub, station);
      if (timeline.size() < 2) continue;
      // Forced, because it has accepted records under the rules that are being taken back.
      queued.push_back(queue_rules(hub, trail, rules_text(hub, timeline[timeline.size() - 2]),
                                   {.target = station.id, .force = true}, signature));
    }
    if (queued.empty()) fail(Fault::refused, "the hub knows of no earlier rules for {}", target);
  });
  return queued;
}

ListHash add_list(Hub& hub, std::string_view list, const Signature& signature) {
  require_signature(signature, false);
  const ListHash hash = ListStore(hub.folder.root).add(list);
  const std::size_t values = SiteList(list).size();
  Trail::write(hub, [&](Trail& trail) {
    hub.database.files.add(hash);
    trail.note("list_added", signature,
               [&](JsonWriter& json) { json.text("sha256", hash.hex()).number("values", values); });
  });
  return hash;
}

RuleSet compile_with_lists(const Hub& hub, std::string text) {
  const ListStore lists(hub.folder.root);
  for (const NamedList& list : RuleSet::lists_named(text)) {
    if (lists.has(list.hash)) continue;
    fail(Fault::usage, "the hub does not have the {} list, {}; give it with `lists add`", list.name,
         list.hash.hex());
  }
  return RuleSet::compile(std::move(text), &lists);
}

RuleSet rules_of(Hub& hub, const std::string& station) {
  return compile_with_lists(hub, rules_text_of(hub, station));
}

std::string rules_text_of(Hub& hub, const std::string& station) {
  const std::vector<RulesHash> timeline = rules_timeline(hub, hub.database.stations.at(station));
  if (timeline.empty()) {
    fail(Fault::not_found, "the hub does not know the rules of {}; give them with --rules",
         station);
  }
  return rules_text(hub, timeline.back());
}

std::string rules_text(Hub& hub, const RulesHash& hash) {
  if (auto text = hub.database.rules.text(hash)) return std::move(*text);
  const RuleSet basic = RuleSet::basic();
  if (hash == basic.hash()) return basic.text();
  fail(Fault::not_found, "the hub does not have the text of rule set {}", hash.hex());
}

void keep_rules(Hub& hub, Trail& trail, const RuleSet& rules, const Signature& signature) {
  if (hub.database.rules.text(rules.hash())) return;
  trail.record(RulesChanged{rules.hash(), rules.text(), signature});
  trail.seal();
}

}  // namespace redtag::hub
