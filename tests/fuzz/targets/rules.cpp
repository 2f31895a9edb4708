// A rule set, then records to judge by it, then the text of a site list whose hash is $LIST.

#include "agent/protocol/line_identity.hpp"
#include "agent/rules/candidates.hpp"
#include "agent/rules/tokens.hpp"
#include "platform/text.hpp"
#include "tests/fuzz/targets/target.hpp"

namespace redtag::fuzz {
namespace {

class OneList final : public SiteLists {
 public:
  explicit OneList(std::string_view text) {
    refusal_of([&] { file_ = build_site_list(text, "tail"); });
    refusal_of([&] { file_ = file_.empty() ? build_site_list(text) : file_; });
    if (file_.empty()) return;
    const SiteList list(file_);
    promise(list.size() + 1 == static_cast<std::size_t>(std::ranges::count(file_, '\n')),
            "a list that we built can be read");
  }

  ListHash hash() const { return {sha256({file_})}; }
  std::optional<Held> find(const ListHash& wanted) const override {
    return wanted == hash() && !file_.empty() ? std::optional(Held{file_, {}}) : std::nullopt;
  }

 private:
  std::string file_;
};

bool has_code(const Judgement& judgement, std::string_view code) {
  return std::ranges::count(judgement.violations, code, &Violation::code) > 0;
}

std::string spaced_out(std::string_view record) {
  std::string spaced;
  rules::Tokens tokens(record);
  const char* copied = record.data();
  for (auto token = tokens.next(); !token.empty(); token = tokens.next()) {
    spaced.append(copied, token.data() + token.size()).append(" \t");
    copied = token.data() + token.size();
  }
  return spaced;
}

void promise_fit_to_show(const Judgement& judgement) {
  promise(judgement.violations.size() <= kMaxViolations + 1, "violations are bounded");
  for (const Violation& violation : judgement.violations) {
    promise(!violation.code.empty() && !violation.cause.empty() && is_utf8(violation.location) &&
                is_utf8(violation.cause) && printable(violation.message) == violation.message,
            "a violation is safe to show", violation.message);
  }
}

void promise_same_line(const RuleSet& rules, std::string_view one, std::string_view other) {
  LineIdentity first;
  LineIdentity second;
  first.compute(one, rules.ledger_fields());
  second.compute(other, rules.ledger_fields());
  promise(first.id() == second.id() && first.ledger_key() == second.ledger_key(),
          "spacing makes no new ledger line", one);
}

void judge_one(const RuleSet& rules, const std::optional<RuleSet>& opposite,
               std::string_view record) {
  static Document document;
  const Judgement judgement = rules.judge(record, document);
  promise_fit_to_show(judgement);
  if (document.parse(record)) return promise(!judgement.valid(), "only JSON is valid", record);
  if (has_code(judgement, "too_complex")) return;

  const std::string spaced = spaced_out(record);
  const Judgement again = rules.judge(spaced, document);
  promise(again.violations == judgement.violations && again.skipped == judgement.skipped &&
              again.coerced == judgement.coerced,
          "spacing changes no verdict", record);
  if (judgement.valid()) promise_same_line(rules, record, spaced);
  if (!judgement.coerced.empty()) {
    const Judgement filed = rules.judge(judgement.coerced_json, document);
    promise(filed.valid() && filed.coerced.empty(), "what is filed is valid as it stands", record);
  }
  if (opposite && !has_code(judgement, "repeated_key")) {
    const Judgement negated = opposite->judge(record, document);
    promise(has_code(negated, "too_complex") || negated.valid() != judgement.valid(),
            "\"not\" turns the verdict round", record);
  }
}

}  // namespace

void try_rules(std::string_view input) {
  const std::string_view schema = take_section(input);
  std::string_view records = take_section(input);
  const OneList list(input);
  const std::string text = replaced(schema, "$LIST", list.hash().hex());
  std::optional<RuleSet> rules;
  if (const auto refusal = refusal_of([&] { rules = RuleSet::compile(text, &list); })) {
    return promise(refusal->fault() == Fault::usage, "bad rules are wrong usage", refusal->what());
  }
  for (const std::string& field : rules->fields()) {
    promise(rules->type_of(field).has_value(), "each field has a type", field);
  }
  std::optional<RuleSet> opposite;
  if (text.find("$ref") == std::string::npos && text.find("x-redtag") == std::string::npos) {
    refusal_of([&] { opposite = RuleSet::compile(R"({"not":)" + text + "}"); });
  }
  // Candidates cost thousands of trials, so only the first record gets them.
  std::string_view first = records;
  for (const Candidate& each : candidates(*rules, take_line(first))) promise_json(each.value);
  while (!records.empty()) judge_one(*rules, opposite, take_line(records));
}

// NOLINTBEGIN(bugprone-suspicious-missing-comma): a seed is written in parts
Seeds rule_seeds() {
  const std::string cards = shipped("samples/misread.json") + shipped("samples/corrected.json");
  return {
      shipped("rules/mro-basic.json") + "\f" + cards,
      shipped("rules/part145.json") + "\f" + cards,
      R"({"properties":{"a":{"type":"string"},"n":{"type":"number"},"c":{},
"p":{"items":{"properties":{"x":{}}}}},"x-redtag":{"ledger_key":["a","n"],"part_numbers":["p.*.x"],
"skip":{"cover":{"type":"object","required":["batch"]}},"confidence":{"field":"c","floor":65},
"coerce":{"a":["trim","upper"],"n":["number"]},"lists":{"fleet":{"field":"a","sha256":"$LIST"}}}})"
      "\f"
      R"({"a":"N2","c":{"a":10}}
{"a":" n1 ","n":"05","p":[{"x":"a-1"}]}
{"batch":1})"
      "\fFleet\ntail;type\nN1;\"737\"\ng-ab;A320\n",
      R"({"prefixItems":[{"const":1},{"enum":[[],{"a":2.0}]}],"contains":{"multipleOf":0.01,
"exclusiveMinimum":-1,"maximum":1e3},"minContains":1,"maxContains":3,"uniqueItems":true,"maxItems":9,
"unevaluatedItems":{"type":["null","boolean"]}})"
      "\f[1,[],19.99,null]\n[1,{\"a\":2},1.0]",
      R"({"patternProperties":{"^x\\d+(?:a|[^\\s\\p{Script=Greek}]){1,3}?$":{"format":"date-time"}},
"propertyNames":{"maxLength":4},"dependentRequired":{"a":["b"]},"dependentSchemas":{"b":{"minProperties":2}},
"oneOf":[{"required":["a"]},{"not":{"required":["b"]}}],"unevaluatedProperties":false})"
      "\f{\"x1a\":\"2024-02-29T23:59:60.5+01:00\",\"a\":1}\n{\"b\":1,\"b\":024}",
      R"({"$defs":{"n":{"anyOf":[{"type":"integer"},{"items":{"$ref":"#/$defs/n"},"minItems":1}]}},
"allOf":[{"$ref":"#/$defs/n"}],"if":{"type":"string"},"then":{"format":"date"},"else":true})"
      "\f\"2O24-01-01\"\n[[1],[[]]]"};
}
// NOLINTEND(bugprone-suspicious-missing-comma)

}  // namespace redtag::fuzz
