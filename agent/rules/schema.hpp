#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "agent/rules/assertion.hpp"

namespace redtag::rules {

struct Schema;
using Schemas = std::vector<const Schema*>;

// All that a schema says about one name in an object.
struct Property {
  // Null unless it is under `properties`.
  const Schema* schema = nullptr;
  // What the whole object must meet when it has this property.
  Schemas dependents{};
  // Its bit among the first 64 required names.
  std::uint64_t required_bit = 0;
};

// Ordered by length first, which settles most comparisons without reading a byte.
struct ShorterFirst {
  using is_transparent = void;
  bool operator()(std::string_view left, std::string_view right) const {
    return left.size() != right.size() ? left.size() < right.size() : left < right;
  }
};

struct ObjectRules {
  std::map<std::string, Property, ShorterFirst> properties;
  // The names under `properties`, as they were written.
  std::vector<std::string> declared;
  std::vector<std::string> required;
  std::uint64_t required_bits = 0;
  std::vector<std::pair<const Pattern*, const Schema*>> patterns;
  const Schema* additional = nullptr;
  const Schema* names = nullptr;
  const Schema* unevaluated = nullptr;

  // The work of finding what applies to one key.
  std::uint64_t steps_for(std::string_view key) const {
    return 1 + patterns.size() * std::uint64_t{1 + key.size() / 4};
  }

  const Property* find(std::string_view name) const {
    const auto found = properties.find(name);
    return found == properties.end() ? nullptr : &found->second;
  }
};

struct ArrayRules {
  Schemas prefix;
  const Schema* items = nullptr;
  const Schema* contains = nullptr;
  std::size_t min_contains = 1;
  std::size_t max_contains = std::string_view::npos;
  const Schema* unevaluated = nullptr;

  const Schema* for_item(std::size_t index) const {
    return index < prefix.size() ? prefix[index] : items;
  }
};

// Subschemas that judge the same value as their parent.
struct Combinations {
  // With the target of `$ref`.
  Schemas all_of;
  Schemas any_of;
  Schemas one_of;
  const Schema* negated = nullptr;
  const Schema* condition = nullptr;
  const Schema* then = nullptr;
  const Schema* otherwise = nullptr;
};

// One schema or subschema, compiled.
struct Schema {
  // Its JSON Pointer in the rule set.
  std::string pointer;
  // What `type` allows. None for the schema `false`.
  Types types = kAnyType;
  // What is left of them once `enum`, `const` and the combinations are counted in.
  Types possible_types = kAnyType;
  // The author's own words for what it wants, or empty.
  std::string expected;
  std::vector<Assertion> assertions;
  std::optional<ObjectRules> object;
  std::optional<ArrayRules> array;
  std::optional<Combinations> combinations;

  // Every subschema that may judge the same value.
  Schemas in_place() const;
};

// A rule set's schemas. They point at one another and at the patterns, so this cannot be copied.
struct SchemaGraph {
  // Throws Fault::usage, naming the keyword and where it stands.
  explicit SchemaGraph(Value source);
  SchemaGraph(const SchemaGraph&) = delete;
  SchemaGraph& operator=(const SchemaGraph&) = delete;

  const Schema& root() const { return schemas.at("#"); }

  // By pointer and by source.
  std::map<std::string, Schema, std::less<>> schemas;
  std::map<std::string, Pattern, std::less<>> patterns;
};

// "#/properties" and "a/b" make "#/properties/a~1b".
std::string pointer_to(std::string_view parent, std::string_view key);

// Refuses references that loop or multiply without reading any of the record, and works out
// `possible_types`.
void analyse(SchemaGraph& graph);

}  // namespace redtag::rules
