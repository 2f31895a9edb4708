#include "agent/rules/settings.hpp"

#include <re2/re2.h>

#include "agent/rules/document.hpp"
#include "agent/rules/fields.hpp"
#include "agent/rules/validator.hpp"
#include "platform/json.hpp"

namespace redtag::rules {
namespace {

// Each entry costs every record some time.
constexpr std::size_t kMaxEntries = 64;

std::vector<Json> few(const Json& holder, std::vector<Json> entries) {
  if (entries.size() > kMaxEntries) holder.reject(fmt::format("may have {} entries", kMaxEntries));
  return entries;
}

// These names go into the journal, the status and messages.
std::string entry_name(const Json& entry) {
  static const RE2 name("[A-Za-z0-9_-]{1,40}");
  if (!RE2::FullMatch(entry.key(), name)) {
    entry.reject("must be named with 1 to 40 letters, digits, hyphens or underscores");
  }
  return std::string(entry.key());
}

// A misspelled field would otherwise turn a rule off.
std::string known_location(const Json& where, std::string_view location, const Schema& root) {
  if (!describes(root, location)) {
    where.reject(fmt::format("names {}, which is not under `properties`", shown_text(location)));
  }
  return std::string(location);
}

std::vector<std::string> known_locations(const Json& list, const Schema& root) {
  std::vector<std::string> locations;
  for (const Json& entry : few(list, list.elements())) {
    locations.push_back(known_location(entry, entry.text(), root));
  }
  return locations;
}

LedgerFields read_ledger_fields(const Json& json, const Schema& root) {
  LedgerFields fields;
  if (const Json key = json["ledger_key"]) {
    fields.key = known_locations(key, root);
    const auto is_many = [](const std::string& field) {
      return field.find('*') != std::string::npos;
    };
    if (fields.key.empty()) key.reject("must name a field");
    if (std::ranges::any_of(fields.key, is_many)) key.reject("cannot use *");
  }
  if (const Json parts = json["part_numbers"]) fields.part_numbers = known_locations(parts, root);
  return fields;
}

// Forgetting `required` makes a schema that every record meets, and nothing would be filed.
bool matches_a_stranger(const Schema& schema) {
  constexpr std::string_view kStranger = R"({"an unheard-of field": "with some text"})";
  Document document;
  return !document.parse(kStranger) && Validator(kStranger.size()).passes(schema, document.root());
}

SkippedKind read_skipped_kind(const Json& entry, const SchemaGraph& graph) {
  SkippedKind kind{entry_name(entry),
                   &graph.schemas.at(pointer_to("#/x-redtag/skip", entry.key()))};
  if (matches_a_stranger(*kind.schema)) {
    entry.reject("would skip records that have none of its fields; add `required`");
  }
  return kind;
}

Coercion read_coercion(const Json& entry, const Schema& root) {
  Coercion coercion{known_location(entry, entry.key(), root)};
  for (const Json& step : few(entry, entry.elements())) {
    const std::string name = step.text();
    if (name != "trim" && name != "upper" && name != "number") {
      step.reject("must be trim, upper or number");
    }
    coercion.trim |= name == "trim";
    coercion.upper |= name == "upper";
    coercion.number |= name == "number";
  }
  return coercion;
}

ConfidenceFloor read_confidence(const Json& json, const Schema& root) {
  json.allow_only({"field", "floor"});
  const std::string field = known_location(json, json["field"].text_or("confidence"), root);
  // Its value is left out of a line's identity, which must never befall a field about the work.
  if (field.find('.') != std::string::npos || (field_types(root, field) & kObject) == 0) {
    json["field"].reject("must be a top-level field that holds an object");
  }
  return {field, json["floor"].real(0, 100)};
}

NamedList read_list(const Json& entry, const Schema& root) {
  entry.allow_only({"field", "sha256"});
  return {entry_name(entry), known_location(entry["field"], entry["field"].text(), root),
          entry["sha256"].hash<ListHash>()};
}

}  // namespace

Settings Settings::read(Value source, const SchemaGraph& graph) {
  Settings settings;
  Value ours;
  if (source["x-redtag"].get(ours) != simdjson::SUCCESS) return settings;
  const Json json =
      Json::parse(R"({"x-redtag":)" + simdjson::minify(ours) + "}", Fault::usage)["x-redtag"];
  json.allow_only(
      {"ledger_key", "part_numbers", "skip", "coerce", "confidence", "lists", "expected"});

  const Schema& root = graph.root();
  const auto entries = [&](std::string_view key) { return few(json[key], json[key].members()); };
  settings.ledger_fields = read_ledger_fields(json, root);
  for (const Json& entry : entries("skip"))
    settings.skipped.push_back(read_skipped_kind(entry, graph));
  for (const Json& entry : entries("coerce"))
    settings.coercions.push_back(read_coercion(entry, root));
  for (const Json& entry : entries("lists")) settings.lists.push_back(read_list(entry, root));
  if (const Json confidence = json["confidence"]) {
    settings.confidence = read_confidence(confidence, root);
    settings.ledger_fields.ignored.push_back(settings.confidence->field());
  }
  return settings;
}

}  // namespace redtag::rules
