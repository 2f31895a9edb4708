#include "agent/rules/rule_set.hpp"

#include "agent/rules/fields.hpp"
#include "agent/rules/settings.hpp"
#include "agent/rules/validator.hpp"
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
    // cJSON can name the line, for the mistakes that it notices.
    Json::parse(text, Fault::usage);
    fail(Fault::usage, "not valid JSON ({})", violation->cause);
  }
  Findings repeats;
  find_repeated_keys(document.root(), {}, repeats);
  if (repeats.count() > 0) fail(Fault::usage, "{} is given twice", repeats.take().front().location);
  return document.root();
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
  Compiled(std::string bytes, Value source)
      : text(std::move(bytes)),
        hash{sha256({text})},
        graph(source),
        settings(Settings::read(source, graph)),
        fields(declared_fields(root)) {
    std::string_view given;
    if (source["title"].get(given) == simdjson::SUCCESS) title = printable(shortened(given, 200));
  }

  std::string text;
  RulesHash hash;
  std::string title;
  SchemaGraph graph;
  const Schema& root = graph.root();
  Settings settings;
  std::vector<std::string> fields;
};

RuleSet::RuleSet(std::shared_ptr<const Compiled> compiled) : compiled_(std::move(compiled)) {}

RuleSet RuleSet::compile(std::string text) {
  Document document;
  const Value source = parse_rules(text, document);
  return RuleSet(std::make_shared<const Compiled>(std::move(text), source));
}

RuleSet RuleSet::basic() {
  static const RuleSet basic = compile(std::string(embedded::basic_rules()));
  return basic;
}

Judgement RuleSet::judge(std::string_view record, Document& document) const {
  if (auto violation = document.parse(record)) return {{std::move(*violation)}};
  Findings findings;
  find_repeated_keys(document.root(), {}, findings);
  Validator validator(record.size());
  validator.check(compiled_->root, document.root(), {}, &findings);
  if (validator.gave_up()) {
    findings = {};
    findings.add({}, "too_complex", "too complex to judge",
                 "needs more work to judge under these rules than is allowed");
  }
  return {findings.take()};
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
