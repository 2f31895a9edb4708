#include "agent/rules/schema.hpp"

#include "platform/error.hpp"
#include "platform/text.hpp"

namespace redtag::rules {
namespace {

constexpr std::size_t kMaxChain = 32;
constexpr std::size_t kMaxExpansion = 10'000;

Types types_of_any(const Schemas& alternatives) {
  Types types = alternatives.empty() ? kAnyType : 0;
  for (const Schema* alternative : alternatives) types |= alternative->possible_types;
  return types;
}

Types possible_types_of(const Schema& schema) {
  Types types = schema.types;
  for (const Assertion& assertion : schema.assertions) types &= assertion.value_types;
  if (!schema.combinations) return types;
  for (const Schema* part : schema.combinations->all_of) types &= part->possible_types;
  return types & types_of_any(schema.combinations->any_of) &
         types_of_any(schema.combinations->one_of);
}

class Analysis {
 public:
  explicit Analysis(SchemaGraph& graph) : graph_(graph) {}

  // How many schemas one value can meet through this one, and the longest chain of them.
  struct Reach {
    std::size_t schemas = 1;
    std::size_t chain = 1;
  };

  Reach visit(const Schema& schema, std::size_t depth) {
    const auto [known, is_new] = reaches_.try_emplace(&schema);
    if (known->second) return *known->second;
    if (!is_new) refuse(schema, "$ref leads back here without entering the record");
    if (depth > kMaxChain) refuse_chain(schema);
    Reach reach;
    for (const Schema* next : schema.in_place()) {
      const Reach further = visit(*next, depth + 1);
      reach = {reach.schemas + further.schemas, std::max(reach.chain, further.chain + 1)};
    }
    if (reach.chain > kMaxChain) refuse_chain(schema);
    if (reach.schemas > kMaxExpansion) {
      refuse(schema, fmt::format("$ref and combinations put one value through more than {} schemas",
                                 with_commas(kMaxExpansion)));
    }
    graph_.schemas.at(schema.pointer).possible_types = possible_types_of(schema);
    known->second = reach;
    return reach;
  }

 private:
  [[noreturn]] static void refuse(const Schema& schema, std::string_view why) {
    fail(Fault::usage, "{}: {}", printable(schema.pointer), why);
  }

  [[noreturn]] static void refuse_chain(const Schema& schema) {
    refuse(schema, fmt::format("$ref and combinations loop or nest more than {} deep", kMaxChain));
  }

  SchemaGraph& graph_;
  // Empty while the schema is being visited.
  std::map<const Schema*, std::optional<Reach>> reaches_;
};

}  // namespace

Schemas Schema::in_place() const {
  Schemas all;
  const auto add = [&](const Schemas& more) { all.insert(all.end(), more.begin(), more.end()); };
  if (combinations) {
    add(combinations->all_of);
    add(combinations->any_of);
    add(combinations->one_of);
    add({combinations->negated, combinations->condition, combinations->then,
         combinations->otherwise});
  }
  if (object) {
    for (const auto& [name, property] : object->properties) add(property.dependents);
  }
  std::erase(all, nullptr);
  return all;
}

std::string pointer_to(std::string_view parent, std::string_view key) {
  std::string pointer = std::string(parent) + '/';
  for (const char c : key) {
    if (c == '~' || c == '/') {
      pointer += c == '~' ? "~0" : "~1";
    } else {
      pointer += c;
    }
  }
  return pointer;
}

void analyse(SchemaGraph& graph) {
  Analysis analysis(graph);
  for (const auto& [pointer, schema] : graph.schemas) analysis.visit(schema, 1);
}

}  // namespace redtag::rules
