#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "agent/rules/schema.hpp"

namespace redtag::rules {

// Reads a JSON Schema into a SchemaGraph. Whatever it does not understand is refused.
class Compiler {
 public:
  explicit Compiler(SchemaGraph& graph) : graph_(graph) {}

  void compile(Value root);

 private:
  struct Keyword {
    std::string_view name;
    Value argument;
    std::string pointer;
  };

  Schema& new_schema(const std::string& pointer);
  // These return schemas that are read later.
  const Schema* subschema(const std::string& pointer, Value source);
  const Schema* subschema(const Keyword& keyword);
  Schemas subschemas(const Keyword& keyword);
  std::vector<std::pair<std::string_view, const Schema*>> named_subschemas(const Keyword& keyword);
  const Pattern& pattern(std::string_view source);

  void read_schema(Schema& schema, Value source);
  void read_keyword(Schema& schema, Value source, const Keyword& keyword);
  void read_extension(Schema& schema, const Keyword& keyword);
  // Each returns whether the keyword is of its kind.
  bool read_core(Schema& schema, const Keyword& keyword);
  bool read_assertion(Schema& schema, const Keyword& keyword);
  bool read_object(Schema& schema, const Keyword& keyword);
  bool read_array(Schema& schema, const Keyword& keyword);
  bool read_combination(Schema& schema, const Keyword& keyword);

  SchemaGraph& graph_;
  std::deque<std::pair<Schema*, Value>> waiting_;
  std::vector<std::pair<Schema*, std::string_view>> references_;
  std::size_t pattern_instructions_ = 0;
};

template <typename Part>
Part& made(std::optional<Part>& part) {
  return part ? *part : part.emplace();
}

}  // namespace redtag::rules
