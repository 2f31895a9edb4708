#include "agent/station/spare_lists.hpp"

#include <algorithm>

#include "agent/lists/list_store.hpp"

namespace redtag {
namespace {

constexpr std::string_view kSpareListsNote = "spare-lists";

struct SpareLists {
  // The rules under which they were found spare.
  RulesHash in_force;
  RulesHash configured;
  std::vector<ListHash> lists{};

  static auto fields(auto& self) { return std::tie(self.in_force, self.configured, self.lists); }
};

}  // namespace

void free_spare_lists(Desk& desk, const Config& config) {
  const ListStore store(config.data);
  SpareLists now{desk.tally().rules, config.rules.hash(), store.all()};
  const auto before = desk.store.note<SpareLists>(kSpareListsNote).value_or(SpareLists{});
  if (now.lists.empty() ||
      (now.in_force == before.in_force && now.configured == before.configured)) {
    return;
  }
  const auto keep_those_of = [&](std::string_view rules) {
    for (const NamedList& needed : RuleSet::lists_named(rules)) std::erase(now.lists, needed.hash);
  };
  keep_those_of(config.rules.text());
  if (now.in_force != now.configured) keep_those_of(desk.store.rules_text(now.in_force));
  std::erase_if(now.lists, [&](const ListHash& list) {
    std::error_code stays;
    return std::ranges::count(before.lists, list) > 0 &&
           std::filesystem::remove(store.path_of(list), stays);
  });
  desk.store.set_note(kSpareListsNote, now);
}

}  // namespace redtag
