#include "agent/rules/settings.hpp"

#include "agent/rules/fields.hpp"
#include "platform/json.hpp"

namespace redtag::rules {
namespace {

std::vector<std::string> locations_in(const Json& list, const Schema& root) {
  for (const Json& location : list.elements()) {
    if (!describes(root, location.text())) location.reject("is not a field of these rules");
  }
  return list.texts();
}

}  // namespace

Settings Settings::read(Value source, const SchemaGraph& graph) {
  Settings settings;
  Value ours;
  if (source["x-redtag"].get(ours) != simdjson::SUCCESS) return settings;
  const Json json =
      Json::parse("{\"x-redtag\":" + simdjson::minify(ours) + "}", Fault::usage)["x-redtag"];
  json.allow_only({"expected", "ledger_key", "part_numbers"});
  if (json["ledger_key"])
    settings.ledger_fields.key = locations_in(json["ledger_key"], graph.root());
  if (json["part_numbers"])
    settings.ledger_fields.part_numbers = locations_in(json["part_numbers"], graph.root());
  return settings;
}

}  // namespace redtag::rules
