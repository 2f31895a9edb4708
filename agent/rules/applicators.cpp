// Reads the keywords for objects, arrays and combinations.

#include "agent/rules/compiler.hpp"
#include "platform/error.hpp"

namespace redtag::rules {
namespace {

Property& property_of(Schema& schema, std::string_view name) {
  return made(schema.object).properties[std::string(name)];
}

void require(Schema& schema, Value names) {
  for (const Value name : list_argument(names)) {
    Property& property = property_of(schema, text_argument(name));
    if (property.required_bit != 0) fail(Fault::usage, "names {} twice", shown(name));
    ObjectRules& rules = *schema.object;
    if (rules.required.size() < 64) property.required_bit = 1ULL << rules.required.size();
    rules.required_bits |= property.required_bit;
    rules.required.emplace_back(text_of(name));
  }
}

}  // namespace

bool Compiler::read_object(Schema& schema, const Keyword& keyword) {
  if (keyword.name == "properties") {
    for (const auto& [name, member] : named_subschemas(keyword)) {
      property_of(schema, name).schema = member;
      schema.object->declared.emplace_back(name);
    }
  } else if (keyword.name == "patternProperties") {
    for (const auto& [source, member] : named_subschemas(keyword)) {
      made(schema.object).patterns.emplace_back(&pattern(source), member);
    }
  } else if (keyword.name == "dependentSchemas") {
    for (const auto& [name, dependent] : named_subschemas(keyword)) {
      property_of(schema, name).dependents.push_back(dependent);
    }
  } else if (keyword.name == "dependentRequired") {
    for (const auto [name, names] : object_argument(keyword.argument)) {
      Schema& dependent = new_schema(pointer_to(keyword.pointer, name));
      require(dependent, names);
      property_of(schema, name).dependents.push_back(&dependent);
    }
  } else if (keyword.name == "required") {
    require(schema, keyword.argument);
  } else if (keyword.name == "additionalProperties") {
    made(schema.object).additional = subschema(keyword);
  } else if (keyword.name == "propertyNames") {
    made(schema.object).names = subschema(keyword);
  } else if (keyword.name == "unevaluatedProperties") {
    made(schema.object).unevaluated = subschema(keyword);
  } else {
    return false;
  }
  return true;
}

bool Compiler::read_array(Schema& schema, const Keyword& keyword) {
  if (keyword.name == "prefixItems") {
    made(schema.array).prefix = subschemas(keyword);
  } else if (keyword.name == "items") {
    made(schema.array).items = subschema(keyword);
  } else if (keyword.name == "contains") {
    made(schema.array).contains = subschema(keyword);
  } else if (keyword.name == "minContains") {
    made(schema.array).min_contains = count_argument(keyword.argument);
  } else if (keyword.name == "maxContains") {
    made(schema.array).max_contains = count_argument(keyword.argument);
  } else if (keyword.name == "unevaluatedItems") {
    made(schema.array).unevaluated = subschema(keyword);
  } else {
    return false;
  }
  return true;
}

bool Compiler::read_combination(Schema& schema, const Keyword& keyword) {
  if (keyword.name == "allOf") {
    made(schema.combinations).all_of = subschemas(keyword);
  } else if (keyword.name == "anyOf") {
    made(schema.combinations).any_of = subschemas(keyword);
  } else if (keyword.name == "oneOf") {
    made(schema.combinations).one_of = subschemas(keyword);
  } else if (keyword.name == "not") {
    made(schema.combinations).negated = subschema(keyword);
  } else if (keyword.name == "if") {
    made(schema.combinations).condition = subschema(keyword);
  } else if (keyword.name == "then") {
    made(schema.combinations).then = subschema(keyword);
  } else if (keyword.name == "else") {
    made(schema.combinations).otherwise = subschema(keyword);
  } else {
    return false;
  }
  return true;
}

}  // namespace redtag::rules
