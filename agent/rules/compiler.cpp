#include "agent/rules/compiler.hpp"

#include <array>

#include "platform/error.hpp"
#include "platform/text.hpp"

namespace redtag::rules {
namespace {

constexpr std::size_t kMaxSchemas = 10'000;
constexpr std::size_t kMaxPointerBytes = 1'000;
constexpr std::size_t kMaxPatternBytes = 10'000;
constexpr std::size_t kMaxPatternInstructions = 250'000;
constexpr std::string_view kDialect = "https://json-schema.org/draft/2020-12/schema";

// They ask nothing of a record. pydantic's `discriminator` repeats what the `oneOf` beside it says.
constexpr std::array<std::string_view, 9> kAnnotations{"title",    "description", "default",
                                                       "examples", "$comment",    "deprecated",
                                                       "readOnly", "writeOnly",   "discriminator"};

// Without the second, the first would do nothing.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kCompanions{
    {{"then", "if"}, {"else", "if"}, {"minContains", "contains"}, {"maxContains", "contains"}}};

constexpr std::array<std::pair<std::string_view, Types>, 7> kTypeNames{{{"null", kNull},
                                                                        {"boolean", kBoolean},
                                                                        {"integer", kInteger},
                                                                        {"number", kNumber},
                                                                        {"string", kString},
                                                                        {"array", kArray},
                                                                        {"object", kObject}}};

Types types_named(Value argument) {
  Types types = 0;
  if (argument.is_array()) {
    for (const Value name : items_of(argument)) types |= types_named(name);
  }
  for (const auto& [name, type] : kTypeNames) {
    if (argument.is_string() && text_of(argument) == name) types = type;
  }
  if (types == 0) fail(Fault::usage, "{} is not a JSON type", shown(argument));
  return types;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    const auto byte = text.starts_with('%') ? from_hex(text.substr(1, 2)) : std::nullopt;
    const bool escaped = byte && !byte->empty();
    decoded += escaped ? byte->front() : text.front();
    text.remove_prefix(escaped ? 3 : 1);
  }
  return decoded;
}

}  // namespace

// A queue and not recursion, so that an error names one place.
void Compiler::compile(Value root) {
  subschema("#", root);
  for (; !waiting_.empty(); waiting_.pop_front()) {
    read_schema(*waiting_.front().first, waiting_.front().second);
  }
  for (const auto& [schema, reference] : references_) {
    const auto target = graph_.schemas.find(percent_decoded(reference));
    if (target == graph_.schemas.end()) {
      fail(Fault::usage, "{}/$ref: {} is not a schema in this file; write it as #/$defs/name",
           printable(schema->pointer), shown_text(reference));
    }
    made(schema->combinations).all_of.push_back(&target->second);
  }
}

Schema& Compiler::new_schema(const std::string& pointer) {
  if (graph_.schemas.size() == kMaxSchemas) {
    fail(Fault::usage, "a rule set may hold {}", counted(kMaxSchemas, "schema"));
  }
  if (pointer.size() > kMaxPointerBytes) {
    fail(Fault::usage, "the path to a schema may be {} long", counted(kMaxPointerBytes, "byte"));
  }
  Schema& schema = graph_.schemas[pointer];
  schema.pointer = pointer;
  return schema;
}

const Schema* Compiler::subschema(const std::string& pointer, Value source) {
  return waiting_.emplace_back(&new_schema(pointer), source).first;
}

const Schema* Compiler::subschema(const Keyword& keyword) {
  return subschema(keyword.pointer, keyword.argument);
}

Schemas Compiler::subschemas(const Keyword& keyword) {
  Schemas all;
  for (const Value source : list_argument(keyword.argument)) {
    all.push_back(subschema(pointer_to(keyword.pointer, std::to_string(all.size())), source));
  }
  if (all.empty()) fail(Fault::usage, "must not be empty");
  return all;
}

std::vector<std::pair<std::string_view, const Schema*>> Compiler::named_subschemas(
    const Keyword& keyword) {
  std::vector<std::pair<std::string_view, const Schema*>> all;
  for (const auto [name, source] : object_argument(keyword.argument)) {
    all.emplace_back(name, subschema(pointer_to(keyword.pointer, name), source));
  }
  return all;
}

const Pattern& Compiler::pattern(std::string_view source) {
  return in_context(shown_text(source), [&]() -> const Pattern& {
    if (source.size() > kMaxPatternBytes) fail(Fault::usage, "the pattern is too long");
    const auto [entry, is_new] = graph_.patterns.try_emplace(std::string(source), source);
    if (is_new) pattern_instructions_ += entry->second.size();
    if (pattern_instructions_ > kMaxPatternInstructions) {
      fail(Fault::usage, "the patterns are too large together; use maxLength for long repeats");
    }
    return entry->second;
  });
}

void Compiler::read_schema(Schema& schema, Value source) {
  if (source.is_bool()) {
    schema.types = source.get_bool().value_unsafe() ? kAnyType : 0;
    return;
  }
  if (!source.is_object()) {
    fail(Fault::usage, "{}: a schema must be an object, true or false, not {}",
         printable(schema.pointer), shown(source));
  }
  for (const auto [name, argument] : members_of(source)) {
    const Keyword keyword{name, argument, pointer_to(schema.pointer, name)};
    in_context(printable(shortened(keyword.pointer, kMaxPointerBytes)),
               [&] { read_keyword(schema, source, keyword); });
  }
  if (schema.expected.empty()) return;
  for (Assertion& assertion : schema.assertions) assertion.wording.expected = schema.expected;
}

void Compiler::read_keyword(Schema& schema, Value source, const Keyword& keyword) {
  for (const auto& [name, companion] : kCompanions) {
    if (keyword.name == name && source[companion].error() != simdjson::SUCCESS) {
      fail(Fault::usage, "does nothing without {} beside it", companion);
    }
  }
  const bool known = std::ranges::count(kAnnotations, keyword.name) != 0 ||
                     read_core(schema, keyword) || read_assertion(schema, keyword) ||
                     read_object(schema, keyword) || read_array(schema, keyword) ||
                     read_combination(schema, keyword);
  if (!known) fail(Fault::usage, "the keyword {} cannot be enforced", shown_text(keyword.name));
}

bool Compiler::read_core(Schema& schema, const Keyword& keyword) {
  const auto& [name, argument, pointer] = keyword;
  if (name == "$schema") {
    std::string_view dialect = text_argument(argument);
    if (dialect.ends_with('#')) dialect.remove_suffix(1);
    if (dialect != kDialect) fail(Fault::usage, "must be {}", kDialect);
  } else if (name == "$id") {
    if (schema.pointer != "#") fail(Fault::usage, "is supported only at the top");
  } else if (name == "$ref") {
    references_.emplace_back(&schema, text_argument(argument));
  } else if (name == "$defs" || name == "definitions") {
    named_subschemas(keyword);
  } else if (name == "x-redtag") {
    read_extension(schema, keyword);
  } else {
    return false;
  }
  return true;
}

// The other settings at the top are not schemas; see settings.hpp.
void Compiler::read_extension(Schema& schema, const Keyword& keyword) {
  for (const auto [name, argument] : object_argument(keyword.argument)) {
    if (name == "expected") {
      schema.expected = printable(shortened(text_argument(argument), 200));
    } else if (schema.pointer != "#") {
      fail(Fault::usage, "{} is not a known key; below the top there is only expected",
           shown_text(name));
    } else if (name == "skip") {
      named_subschemas({name, argument, pointer_to(keyword.pointer, name)});
    }
  }
}

bool Compiler::read_assertion(Schema& schema, const Keyword& keyword) {
  if (keyword.name == "type") {
    schema.types = types_named(keyword.argument);
  } else if (keyword.name == "pattern") {
    const std::string_view source = text_argument(keyword.argument);
    schema.assertions.push_back(Assertion::matching(pattern(source), source));
  } else if (auto assertion = Assertion::compile(keyword.name, keyword.argument)) {
    schema.assertions.push_back(std::move(*assertion));
  } else {
    return false;
  }
  return true;
}

SchemaGraph::SchemaGraph(Value source) {
  Compiler(*this).compile(source);
  analyse(*this);
}

}  // namespace redtag::rules
