#include "agent/rules/rule_set.hpp"

#include "agent/rules/fields.hpp"
#include "agent/rules/list_rule.hpp"
#include "agent/rules/settings.hpp"
#include "agent/rules/validator.hpp"
#include "agent/rules/walk.hpp"
#include "platform/json.hpp"

namespace redtag {

namespace embedded {
std::string_view basic_rules();
}

namespace {

using namespace rules;

Value parse_rules(std::string_view text, Document& document) {
  if (text.size() > kMaxRuleSetBytes) {
    fail(Fault::usage, "a rule set may be at most {}", counted(kMaxRuleSetBytes, "byte"));
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (const auto violation = document.parse(text)) {
    if (violation->code == "too_many_values") {
      fail(Fault::usage, "a rule set may have at most {} keys and values; use a site list",
           with_commas(kMaxValues));
    }
    // cJSON can name the line, for the mistakes that it notices.
    Json::parse(text, Fault::usage);
    fail(Fault::usage, "not valid JSON ({})", violation->cause);
  }
  Findings repeats;
  find_repeated_keys(document.root(), {}, repeats);
  if (repeats.count() > 0) fail(Fault::usage, "{} is given twice", repeats.take().front().location);
  return document.root();
}

Violation too_complex() {
  return {"", "too_complex", "too complex to judge",
          "The record needs more work to judge under these rules than is allowed."};
}

FieldType::Kind kind_of(Types types) {
  using enum FieldType::Kind;
  if ((types & kString) != 0) return string;
  if ((types & kReal) != 0) return number;
  if ((types & kInteger) != 0) return integer;
  return (types & kBoolean) != 0 ? boolean : other;
}

}  // namespace

struct RuleSet::Compiled {
  Compiled(std::string bytes, Value source, const SiteLists* site_lists)
      : text(std::move(bytes)),
        hash{sha256({text})},
        graph(source),
        settings(Settings::read(source, graph)),
        fields(declared_fields(root)) {
    std::string_view given;
    if (source["title"].get(given) == simdjson::SUCCESS) title = printable(shortened(given, 200));
    for (const NamedList& list : settings.lists) {
      const bool parts = std::ranges::count(settings.ledger_fields.part_numbers, list.location) > 0;
      lists.emplace_back(list, parts, site_lists);
    }
  }

  std::string_view skipped_kind(Value record, Validator& validator) const {
    for (const SkippedKind& kind : settings.skipped) {
      if (validator.passes(*kind.schema, record) && !validator.gave_up()) return kind.name;
    }
    return {};
  }

  void check_lists(Value record, std::string_view json, Findings& findings) const {
    if (lists.empty()) return;
    for_each_value(record, json, [&](const Location& at, Value value, std::string_view token) {
      for (const ListRule& list : lists) list.check(at, value, token, findings);
    });
  }

  std::string text;
  RulesHash hash;
  std::string title;
  SchemaGraph graph;
  const Schema& root = graph.root();
  Settings settings;
  std::vector<std::string> fields;
  std::vector<ListRule> lists;
};

RuleSet::RuleSet(std::shared_ptr<const Compiled> compiled) : compiled_(std::move(compiled)) {}

RuleSet RuleSet::compile(std::string text, const SiteLists* lists) {
  Document document;
  const Value source = parse_rules(text, document);
  return RuleSet(std::make_shared<const Compiled>(std::move(text), source, lists));
}

std::vector<NamedList> RuleSet::lists_named(std::string_view text) {
  Document document;
  const Value source = parse_rules(text, document);
  return Settings::read(source, SchemaGraph(source)).lists;
}

RuleSet RuleSet::basic() {
  static const RuleSet basic = compile(std::string(embedded::basic_rules()));
  return basic;
}

Judgement RuleSet::judge(std::string_view record, Document& document) const {
  const Compiled& rules = *compiled_;
  if (auto violation = document.parse(record)) return {{std::move(*violation)}};
  Findings findings;
  Validator validator(record.size());
  find_repeated_keys(document.root(), {}, findings);
  if (findings.count() == 0) {
    const std::string_view kind = rules.skipped_kind(document.root(), validator);
    if (!kind.empty()) return {.skipped = std::string(kind)};
  }

  Coerced coerced = coerce(rules.settings.coercions, document.root(), record);
  if (!coerced.json.empty()) {
    record = coerced.json;
    if (auto violation = document.parse(record)) return {{std::move(*violation)}};
  }

  const Value value = document.root();
  validator.check(rules.root, value, {}, &findings);
  if (validator.gave_up()) return {{too_complex()}};
  rules.check_lists(value, record, findings);
  const auto& confidence = rules.settings.confidence;
  const std::size_t doubts = confidence ? confidence->check(value, findings) : 0;

  if (findings.count() == 0) {
    return {.coerced = std::move(coerced.locations), .coerced_json = std::move(coerced.json)};
  }
  const bool only_doubts = doubts == findings.count();
  return {.violations = findings.take(), .low_confidence = only_doubts};
}

std::string_view RuleSet::confidence_field() const {
  const auto& confidence = compiled_->settings.confidence;
  return confidence ? std::string_view(confidence->field()) : std::string_view();
}

const std::string& RuleSet::text() const { return compiled_->text; }
const RulesHash& RuleSet::hash() const { return compiled_->hash; }
const std::string& RuleSet::title() const { return compiled_->title; }
const LedgerFields& RuleSet::ledger_fields() const { return compiled_->settings.ledger_fields; }
const std::vector<std::string>& RuleSet::fields() const { return compiled_->fields; }

std::optional<FieldType> RuleSet::type_of(std::string_view field) const {
  if (std::ranges::find(fields(), field) == fields().end()) return std::nullopt;
  const Types types = field_types(compiled_->root, field);
  return FieldType{kind_of(types), is_required(compiled_->root, field), (types & kNull) != 0};
}

}  // namespace redtag
