// unevaluatedProperties and unevaluatedItems. What the other keywords looked at is worked out again
// here, so that the many schemas without these two pay nothing for them.

#include "agent/rules/validator.hpp"

namespace redtag::rules {
namespace {

bool evaluates_member(const ObjectRules& rules, std::string_view key) {
  const Property* property = rules.find(key);
  return rules.additional != nullptr || (property != nullptr && property->schema != nullptr) ||
         std::ranges::any_of(rules.patterns,
                             [&](const auto& entry) { return entry.first->matches(key); });
}

bool evaluates_the_rest(const Schema& schema, Value container) {
  return container.is_object() ? schema.object && schema.object->unevaluated != nullptr
                               : schema.array && schema.array->unevaluated != nullptr;
}

}  // namespace

bool Validator::check_unevaluated(const Schema& schema, const Schema& rest,
                                  const Subject& container) {
  const Value value = container.value;
  std::vector<bool> evaluated(value.is_object() ? members_of(value).size()
                                                : items_of(value).size());
  mark_evaluated(schema, value, evaluated);
  bool valid = true;
  std::size_t index = 0;
  const auto check_next = [&](Value child, const Location& at) {
    if (!evaluated[index++]) valid &= check(rest, child, at, container.findings);
  };
  if (value.is_object()) {
    for (const auto [key, member] : members_of(value)) check_next(member, container.at.member(key));
  } else {
    for (const Value item : items_of(value)) check_next(item, container.at.item(index));
  }
  return valid;
}

void Validator::mark_evaluated(const Schema& schema, Value container,
                               std::vector<bool>& evaluated) {
  steps_ += 1 + evaluated.size();
  if (gave_up()) return;
  std::size_t index = 0;
  if (schema.object && container.is_object()) {
    for (const auto member : members_of(container)) {
      steps_ += schema.object->steps_for(member.key);
      if (gave_up()) return;
      if (evaluates_member(*schema.object, member.key)) evaluated[index] = true;
      ++index;
    }
  } else if (schema.array && container.is_array()) {
    const ArrayRules& rules = *schema.array;
    for (const Value item : items_of(container)) {
      if (rules.for_item(index) != nullptr ||
          (rules.contains != nullptr && passes(*rules.contains, item))) {
        evaluated[index] = true;
      }
      ++index;
    }
  }
  for (const Schema* applied : applied_in_place(schema, container)) {
    if (evaluates_the_rest(*applied, container)) {
      evaluated.assign(evaluated.size(), true);
      return;
    }
    mark_evaluated(*applied, container, evaluated);
  }
}

// A subschema that must pass is counted even when it fails, because then so does the whole.
Schemas Validator::applied_in_place(const Schema& schema, Value container) {
  Schemas applied;
  if (schema.combinations) {
    const Combinations& rules = *schema.combinations;
    const auto is_met = [&](const Schema* option) { return passes(*option, container); };
    applied = rules.all_of;
    std::ranges::copy_if(rules.any_of, std::back_inserter(applied), is_met);
    std::ranges::copy_if(rules.one_of, std::back_inserter(applied), is_met);
    if (rules.condition != nullptr && is_met(rules.condition)) {
      applied.insert(applied.end(), {rules.condition, rules.then});
    } else {
      applied.push_back(rules.otherwise);
    }
  }
  if (schema.object && container.is_object()) {
    for (const auto member : members_of(container)) {
      const Property* property = schema.object->find(member.key);
      if (property == nullptr) continue;
      applied.insert(applied.end(), property->dependents.begin(), property->dependents.end());
    }
  }
  std::erase(applied, nullptr);
  return applied;
}

}  // namespace redtag::rules
