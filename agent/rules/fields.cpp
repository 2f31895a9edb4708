#include "agent/rules/fields.hpp"

#include <set>

namespace redtag::rules {
namespace {

// These schemas and all that may judge the same value, each once.
Schemas with_in_place(const Schemas& schemas) {
  Schemas all;
  std::set<const Schema*> seen{nullptr};
  const auto add = [&](const Schemas& more) {
    for (const Schema* schema : more) {
      if (seen.insert(schema).second) all.push_back(schema);
    }
  };
  add(schemas);
  for (std::size_t done = 0; done < all.size();) add(all[done++]->in_place());
  return all;
}

const Schema* declared_schema(const Schema& schema, std::string_view field) {
  const Property* property = schema.object ? schema.object->find(field) : nullptr;
  return property == nullptr ? nullptr : property->schema;
}

// The types of `field` in whichever of the alternatives declare it.
Types types_in_any(const Schemas& alternatives, std::string_view field) {
  Types types = 0;
  for (const Schema* alternative : alternatives) {
    const Types allowed = alternative == nullptr ? kAnyType : field_types(*alternative, field);
    if (allowed != kAnyType) types |= allowed;
  }
  return types == 0 ? kAnyType : types;
}

}  // namespace

std::vector<std::string> declared_fields(const Schema& schema) {
  std::vector<std::string> fields;
  std::set<std::string_view> seen;
  for (const Schema* part : with_in_place({&schema})) {
    if (!part->object) continue;
    for (const std::string& name : part->object->declared) {
      if (seen.insert(name).second) fields.push_back(name);
    }
  }
  return fields;
}

Types field_types(const Schema& schema, std::string_view field) {
  const Schema* declared = declared_schema(schema, field);
  Types types = declared == nullptr ? kAnyType : declared->possible_types;
  if (!schema.combinations) return types;
  const Combinations& rules = *schema.combinations;
  for (const Schema* part : rules.all_of) types &= field_types(*part, field);
  if (types != kAnyType) return types;
  return types_in_any(rules.any_of, field) & types_in_any(rules.one_of, field) &
         types_in_any({rules.then, rules.otherwise}, field);
}

bool is_required(const Schema& schema, std::string_view field) {
  if (schema.object && std::ranges::count(schema.object->required, field) != 0) return true;
  if (!schema.combinations) return false;
  const auto requires_it = [&](const Schema* part) { return is_required(*part, field); };
  const auto all_require_it = [&](const Schemas& alternatives) {
    return !alternatives.empty() && std::ranges::all_of(alternatives, requires_it);
  };
  const Combinations& rules = *schema.combinations;
  return std::ranges::any_of(rules.all_of, requires_it) || all_require_it(rules.any_of) ||
         all_require_it(rules.one_of);
}

bool describes(const Schema& schema, std::string_view location) {
  Schemas reached{&schema};
  for (std::size_t start = 0; start <= location.size() && !reached.empty();) {
    const std::string_view step = location.substr(start, location.find('.', start) - start);
    start += step.size() + 1;
    Schemas next;
    for (const Schema* part : with_in_place(reached)) {
      next.push_back(declared_schema(*part, step));
      if (part->array && step == "*") next.push_back(part->array->items);
    }
    std::erase(next, nullptr);
    reached = std::move(next);
  }
  return !reached.empty();
}

}  // namespace redtag::rules
