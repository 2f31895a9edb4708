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
  if (sha256({held->bytes}) != named.hash.digest) {
    fail(Fault::damaged, "x-redtag.lists.{}: the list {} does not have that hash", named.name,
         named.hash.hex());
  }
  return std::move(*held);
}

}  // namespace

ListRule::ListRule(const NamedList& named, bool holds_part_numbers, const SiteLists* lists)
    : location_(named.location),
      holds_part_numbers_(holds_part_numbers),
      wording_{kNotListed, fmt::format("not in the {} list", named.name),
               fmt::format("a value in the {} list", named.name)},
      held_(fetch_list(named, lists)),
      list_(in_context("x-redtag.lists." + named.name, [&] { return SiteList(held_.bytes); })) {}

void ListRule::check(const Location& at, Value value, std::string_view token,
                     Findings& findings) const {
  if (!is_at(at, location_) || value.is_null()) return;
  const std::string_view text = value.is_string() ? text_of(value) : token;
  const bool listed =
      (value.is_string() || value.is_number()) &&
      (holds_part_numbers_ ? list_.contains_part_number(text) : list_.contains(text));
  if (!listed) findings.add(at, value, wording_);
}

}  // namespace redtag::rules
