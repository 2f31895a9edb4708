#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "agent/rules/schema.hpp"

// What a schema says of a record's fields, looking through `$ref` and combinations.
namespace redtag::rules {

// The names under `properties`, as they were written.
std::vector<std::string> declared_fields(const Schema& schema);

// The types that the field can have in a valid record.
Types field_types(const Schema& schema, std::string_view field);

// Whether every valid record has it.
bool is_required(const Schema& schema, std::string_view field);

// Whether the schema describes this dotted location, in which `*` is every item of an array.
bool describes(const Schema& schema, std::string_view location);

}  // namespace redtag::rules
