#include "agent/operations/causes.hpp"

#include <algorithm>

namespace redtag {
namespace {

// Records choose their own keys, so locations have no natural bound.
constexpr std::size_t kMaxGroups = 1000;

}  // namespace

void Causes::add(std::span<const Violation> violations, std::string_view example) {
  static const Violation kOther{"(other)", "other", "other causes", ""};
  const auto key = [](const auto& located) { return std::tie(located.location, located.cause); };
  const auto place_of = [&](const Violation& violation) {
    return std::ranges::lower_bound(groups_, key(violation), {}, key);
  };
  const auto known = [&](const Violation& violation) {
    const auto place = place_of(violation);
    return place != groups_.end() && key(*place) == key(violation);
  };

  std::vector<const Violation*> counted;
  for (const Violation& found : violations) {
    const Violation& violation = groups_.size() < kMaxGroups || known(found) ? found : kOther;
    const auto same = [&](const Violation* other) { return key(*other) == key(violation); };
    if (std::ranges::any_of(counted, same)) continue;
    counted.push_back(&violation);
    if (!known(violation)) {
      groups_.insert(place_of(violation), {violation.location, violation.code, violation.cause, 0,
                                           std::string(example)});
    }
    ++place_of(violation)->count;
  }
}

std::vector<Causes::Group> Causes::commonest_first() const {
  std::vector<Group> groups = groups_;
  std::ranges::stable_sort(groups, std::greater{}, &Group::count);
  return groups;
}

}  // namespace redtag
