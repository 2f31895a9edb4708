// The keywords for objects and arrays.

#include <fmt/core.h>

#include "agent/rules/document.hpp"
#include "agent/rules/validator.hpp"
#include "platform/text.hpp"

namespace redtag::rules {

// Every record passes through here, so all is inlined but what is marked otherwise.
[[gnu::flatten]] bool Validator::check_object(const ObjectRules& rules, const Subject& object) {
  bool valid = true;
  std::uint64_t present = 0;
  for (const auto [key, value] : members_of(object.value)) {
    steps_ += rules.steps_for(key);
    const Property* property = rules.find(key);
    valid &= check_member(rules, property, {value, object.at.member(key), object.findings});
    if (property != nullptr) {
      present |= property->required_bit;
      for (const Schema* dependent : property->dependents) valid &= check(*dependent, object);
    }
    if (gave_up() || (!valid && object.findings == nullptr)) return false;
  }
  if (present == rules.required_bits && rules.required.size() <= 64) return valid;
  return check_required(rules, object) && valid;
}

bool Validator::check_member(const ObjectRules& rules, const Property* property,
                             const Subject& member) {
  bool known = property != nullptr && property->schema != nullptr;
  bool valid = !known || check(*property->schema, member);
  for (const auto& [pattern, schema] : rules.patterns) {
    if (!pattern->matches(member.at.key)) continue;
    known = true;
    valid &= check(*schema, member);
  }
  if (!known && rules.additional != nullptr) valid &= check(*rules.additional, member);
  if (rules.names != nullptr) valid &= check_name(*rules.names, member);
  return valid;
}

// A key is not a value in the parsed record, so it is parsed as one.
bool Validator::check_name(const Schema& schema, const Subject& member) {
  thread_local Document name;
  const std::string json = string_token(member.at.key);
  steps_ += json.size();
  if (!name.parse(json) && passes(schema, name.root())) return true;
  if (member.findings != nullptr) {
    member.findings->add(member.at, "property_names", "not an allowed name",
                         "is not a name that the rules allow");
  }
  return false;
}

bool Validator::check_required(const ObjectRules& rules, const Subject& object) {
  const std::vector<std::string_view> keys = sorted_keys(object.value);
  steps_ += 8 * std::uint64_t{keys.size()} + rules.required.size();
  bool valid = true;
  for (const std::string_view name : rules.required) {
    if (std::ranges::binary_search(keys, name)) continue;
    if (object.findings == nullptr) return false;
    object.findings->add(object.at.member(name), "required", "missing",
                         "is missing; it is required");
    valid = false;
  }
  return valid;
}

bool Validator::check_array(const ArrayRules& rules, const Subject& array) {
  bool valid = true;
  std::size_t index = 0;
  for (const Value item : items_of(array.value)) {
    const Schema* schema = rules.for_item(index);
    if (schema == nullptr) break;
    valid &= check(*schema, item, array.at.item(index++), array.findings);
    if (gave_up() || (!valid && array.findings == nullptr)) return false;
  }
  return (rules.contains == nullptr || check_contains(rules, array)) && valid;
}

bool Validator::check_contains(const ArrayRules& rules, const Subject& array) {
  std::size_t count = 0;
  for (const Value item : items_of(array.value)) {
    if (passes(*rules.contains, item)) ++count;
    if (gave_up()) return false;
  }
  const bool too_few = count < rules.min_contains;
  if (!too_few && count <= rules.max_contains) return true;
  if (array.findings != nullptr) {
    array.findings->add(
        array.at, "contains", too_few ? "too few matching items" : "too many matching items",
        fmt::format("has {} of the kind asked for; expected at {} {}", counted(count, "item"),
                    too_few ? "least" : "most", too_few ? rules.min_contains : rules.max_contains));
  }
  return false;
}

}  // namespace redtag::rules
