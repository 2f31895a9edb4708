#pragma once

#include "agent/rules/rule_set.hpp"
#include "hub/commands/trail.hpp"

// Which rules each station has, and changing them.
namespace redtag::hub {

struct Push {
  std::string target{};
  bool force = false;
  bool dry_run = false;
};

// These two return the commands that they queued.
std::vector<std::uint64_t> push_rules(Hub& hub, const RuleSet& rules, const Push& push,
                                      const Signature& signature);
// Gives each station the rules that it had before its present ones.
std::vector<std::uint64_t> roll_back_rules(Hub& hub, const std::string& target,
                                           const Signature& signature);

// `list` is a list file. Stations get it when they are given rules that name it.
ListHash add_list(Hub& hub, std::string_view list, const Signature& signature);
// With the hub's lists. Throws Fault::usage for rules that do not load, or name one that it lacks.
RuleSet compile_with_lists(const Hub& hub, std::string text);

// The rules that a station has, or will have once its commands have run.
RuleSet rules_of(Hub& hub, const std::string& station);
std::string rules_text_of(Hub& hub, const std::string& station);
// This and the two above throw Fault::not_found.
std::string rules_text(Hub& hub, const RulesHash& hash);
// Makes sure that the hub has the text, since a verdict is about to refer to it.
void keep_rules(Hub& hub, Trail& trail, const RuleSet& rules, const Signature& signature);

}  // namespace redtag::hub
