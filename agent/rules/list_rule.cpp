#include "agent/rules/list_rule.hpp"

#include "agent/rules/walk.hpp"
#include "platform/error.hpp"

namespace redtag::rules {
namespace {

SiteLists::Held fetch_list(const NamedList& named, const SiteLists* lists) {
  auto held = lists == nullptr ? std::nullopt : lists->find(named.hash);
  if (!held) {
    fail(Fault::usage, "x-redtag.lists.{}: the list {} is not here", named.name, named.hash.hex());
  }
  return std::move(*held);
}

}  // namespace

ListRule::ListRule(const NamedList& named, bool holds_part_numbers, const SiteLists* lists)
    : named_(named),
      holds_part_numbers_(holds_part_numbers),
      wording_{kNotListed, fmt::format("not in the {} list", named.name),
               fmt::format("a value in the {} list", named.name)},
      held_(fetch_list(named, lists)) {
  if (!held_.check_at_first_use) list();
}

const SiteList& ListRule::list() const {
  if (list_) return *list_;
  if (sha256({held_.bytes}) != named_.hash.digest) {
    fail(Fault::damaged, "x-redtag.lists.{}: the list {} does not have that hash", named_.name,
         named_.hash.hex());
  }
  return list_.emplace(
      in_context("x-redtag.lists." + named_.name, [&] { return SiteList(held_.bytes); }));
}

void ListRule::check(const Location& at, Value value, std::string_view token,
                     Findings& findings) const {
  if (!is_at(at, named_.location) || value.is_null()) return;
  const std::string_view text = value.is_string() ? text_of(value) : token;
  const bool listed =
      (value.is_string() || value.is_number()) &&
      (holds_part_numbers_ ? list().contains_part_number(text) : list().contains(text));
  if (!listed) findings.add(at, value, wording_);
}

}  // namespace redtag::rules
