#pragma once

#include <string_view>

#include "agent/rules/rule_set.hpp"
#include "platform/json_writer.hpp"

namespace redtag {

// Adds `text` as the member `name`, in the type that the rules want there. Text that is not plainly
// of that type stays text, for the rules to object to. Empty text adds nothing, unless the field is
// required and may be null.
void write_typed(JsonWriter& json, std::string_view name, const FieldType& type,
                 std::string_view text);

// Whether `text` would be written as a number.
bool is_number_of(const FieldType& type, std::string_view text);

}  // namespace redtag
