#include <fmt/core.h>

#include <fstream>

#include "tests/rules/judged.hpp"
#include "tests/support/scratch.hpp"

namespace redtag::testing {
namespace {

TEST(BasicRules, AreTheShippedFile) {
  const RuleSet rules = RuleSet::basic();
  EXPECT_EQ(rules.text(), read_file(source_root() / "config/rules/mro-basic.json", 1U << 20U));
  EXPECT_EQ(rules.hash().digest, sha256({rules.text()}));
  EXPECT_EQ(rules.title(), "mro-basic");
  EXPECT_EQ(rules.ledger_fields(), LedgerFields{});
  EXPECT_EQ(rules.confidence_field(), "");
}

TEST(BasicRules, TypeStrictlyAndCountCodePoints) {
  const RuleSet rules = RuleSet::basic();
  EXPECT_EQ(broken(rules, card()), Texts{});
  for (const char* chapter : {R"("24")", "24.0", "2.4e1", "true", "null"}) {
    const auto violations = judged(rules, card(R"("N512DL")", chapter)).violations;
    ASSERT_EQ(violations.size(), 1U);
    EXPECT_EQ(located_cause(violations[0]), "ata_chapter: not an integer");
  }
  EXPECT_EQ(broken(rules, card(R"("N512DL")", "24", R"("éé")")), Texts{"part_number:min_length"});
  EXPECT_EQ(broken(rules, card(R"("N512DL\n")")), Texts{"aircraft_registration:pattern"});
  EXPECT_EQ(broken(rules, "[]"), Texts{":type"});
}

TEST(BasicRules, ReportEveryViolationInASentence) {
  EXPECT_EQ(
      messages(
          RuleSet::basic(),
          R"({"aircraft_registration": "n1", "ata_chapter": 240, "part_number": 24.0, "x": 1})"),
      (Texts{R"(aircraft_registration is "n1"; expected text that matches ^[A-Z0-9\-]{3,10}$.)",
             "ata_chapter is 240; expected at most 100.", "part_number is 24.0; expected text.",
             "x is 1; expected no such field.", "work_order_id is missing; it is required."}));
}

TEST(BasicRules, AgreeWithPydanticOnRealReports) {
  const auto path = outside_data("faa-sdr.jsonl");
  if (!path) GTEST_SKIP() << "the FAA reports are not here";
  std::ifstream file(*path);
  std::size_t valid = 0;
  for (std::string line; std::getline(file, line);) {
    if (judged(RuleSet::basic(), line).valid()) ++valid;
  }
  EXPECT_EQ(valid, 3243U);
}

TEST(Loading, RefusesByNameWhatItCannotEnforce) {
  EXPECT_TRUE(refused(R"({"properties": {"a": {"maxlength": 3}}})", "#/properties/a/maxlength: "));
  EXPECT_TRUE(refused(R"({"$defs": {"unused": {"format": "email"}}})", R"(format: "email")"));
  EXPECT_TRUE(refused(R"({"type": "int"})", R"(#/type: "int")"));
  EXPECT_TRUE(refused(R"({"minimum": "3"})", "#/minimum: must be a number"));
  EXPECT_TRUE(refused(R"({"minLength": -1})", "#/minLength"));
  EXPECT_TRUE(refused(R"({"multipleOf": 0})", "#/multipleOf"));
  EXPECT_TRUE(refused(R"({"items": [true]})", "#/items: a schema must be"));
  EXPECT_TRUE(refused(R"({"then": false})", "#/then: does nothing without if"));
  EXPECT_TRUE(refused(R"({"$ref": "other.json"})", "#/$ref"));
  EXPECT_TRUE(refused(R"({"$schema": "http://json-schema.org/draft-04/schema#"})", "#/$schema"));
  EXPECT_TRUE(refused(R"({"minimum": 1, "minimum": 2})", "minimum is given twice"));
  EXPECT_TRUE(refused("{\n\"type\": \"object\"\n\"a\": 1}", "line 3"));
  EXPECT_TRUE(refused(std::string(kMaxRuleSetBytes, ' ') + "{}", "at most"));
}

TEST(Loading, TakesAFileSavedOnWindows) {
  EXPECT_EQ(broken("\xEF\xBB\xBF{\r\n\"type\": \"string\"\r\n}\r\n", "1"), Texts{":type"});
}

TEST(Loading, RefusesReferencesThatLoopOrMultiply) {
  EXPECT_TRUE(refused(R"({"$ref": "#"})", "leads back"));
  EXPECT_TRUE(refused(R"({"dependentSchemas": {"a": {"not": {"$ref": "#"}}}})", "leads back"));
  const auto chain = [](std::size_t length, std::size_t width) {
    const auto link = [&](std::size_t index) {
      const auto next = [&](auto) { return fmt::format(R"({{"$ref": "#/$defs/{}"}})", index + 1); };
      return fmt::format(R"("{}": {{"allOf": [{}]}})", index, joined(width, next));
    };
    return fmt::format(R"({{"$defs": {{{}, "{}": true}}}})", joined(length, link), length);
  };
  EXPECT_TRUE(refused(chain(10, 4), "more than 10,000 schemas"));
  EXPECT_TRUE(refused(chain(3000, 1), "more than 32 deep"));
}

TEST(Work, AnExponentialRecursionIsGivenUp) {
  const std::string twice = R"({"allOf": [{"items": {"$ref": "#"}}, {"items": {"$ref": "#"}}]})";
  EXPECT_EQ(broken(twice, "[[[[1]]]]"), Texts{});
  const std::string deep = std::string(60, '[') + std::string(60, ']');
  EXPECT_EQ(broken(twice, deep), Texts{":too_complex"});
  EXPECT_EQ(broken(R"({"items": {"$ref": "#"}})", deep), Texts{});
}

TEST(Work, LongListsAreNotComparedPairByPair) {
  const std::string numbers =
      joined(49'000, [](std::size_t index) { return std::to_string(index); });
  const RuleSet rules =
      RuleSet::compile(R"({"uniqueItems": true, "items": {"enum": [)" + numbers + "]}}");
  EXPECT_EQ(broken(rules, '[' + numbers + ']'), Texts{});
  EXPECT_EQ(broken(rules, '[' + numbers + ",7.0,-1]"), (Texts{":unique_items", "49001:enum"}));
}

TEST(Keywords, EveryOneOfManyRequiredNamesIsChecked) {
  const auto name = [](std::size_t index) { return fmt::format(R"("{}")", index); };
  const auto member = [&](std::size_t index) { return name(index) + ":0"; };
  const std::string schema = R"({"required": [)" + joined(70, name) + "]}";
  EXPECT_EQ(broken(schema, '{' + joined(70, member) + '}'), Texts{});
  EXPECT_EQ(broken(schema, '{' + joined(69, member) + '}'), Texts{"69:required"});
}

TEST(Keywords, NumbersAreComparedExactly) {
  EXPECT_EQ(broken(R"({"maximum": 9007199254740992.0})", "9007199254740993"), Texts{":maximum"});
  EXPECT_EQ(broken(R"({"minimum": -9007199254740992})", "-9007199254740993"), Texts{":minimum"});
  EXPECT_EQ(broken(R"({"maximum": 18446744073709551614})", "18446744073709551615"),
            Texts{":maximum"});
  EXPECT_EQ(broken(R"({"multipleOf": 0.01})", "19.99"), Texts{});
  EXPECT_EQ(broken(R"({"multipleOf": 0.01})", "19.995"), Texts{":multiple_of"});
  EXPECT_EQ(broken(R"({"multipleOf": 2})", "9007199254740993"), Texts{":multiple_of"});
}

// Printed by pydantic 2's model_json_schema().
constexpr const char* kPydanticCard = R"({
"$defs": {
  "Check": {"properties": {"kind": {"const": "check", "title": "Kind", "type": "string"}},
    "required": ["kind"], "title": "Check", "type": "object"},
  "Condition": {"enum": ["new", "overhauled"], "title": "Condition", "type": "string"},
  "Part": {"additionalProperties": false, "properties": {
    "number": {"examples": ["A-1"], "minLength": 3, "pattern": "^[A-Z0-9\\-]+$", "title": "Number",
      "type": "string"},
    "condition": {"$ref": "#/$defs/Condition", "default": "new"},
    "parts": {"default": [], "items": {"$ref": "#/$defs/Part"}, "title": "Parts", "type": "array"}},
    "required": ["number"], "title": "Part", "type": "object"},
  "Repair": {"properties": {"kind": {"const": "repair", "title": "Kind", "type": "string"},
    "hours": {"exclusiveMinimum": 0, "multipleOf": 0.1, "title": "Hours", "type": "number"}},
    "required": ["kind", "hours"], "title": "Repair", "type": "object"}},
"description": "A task card.",
"properties": {
  "chapter": {"anyOf": [{"maximum": 100, "minimum": 21, "type": "integer"}, {"type": "null"}],
    "default": null, "deprecated": true, "title": "Chapter"},
  "done": {"format": "date", "title": "Done", "type": "string"},
  "signed": {"default": false, "title": "Signed", "type": "boolean"},
  "part": {"anyOf": [{"$ref": "#/$defs/Part"}, {"type": "null"}], "default": null},
  "work": {"discriminator": {"mapping": {"check": "#/$defs/Check", "repair": "#/$defs/Repair"},
    "propertyName": "kind"}, "oneOf": [{"$ref": "#/$defs/Repair"}, {"$ref": "#/$defs/Check"}],
    "title": "Work"},
  "zones": {"default": [], "items": {"type": "integer"}, "title": "Zones", "type": "array",
    "uniqueItems": true},
  "station": {"default": [0, ""], "maxItems": 2, "minItems": 2,
    "prefixItems": [{"type": "integer"}, {"type": "string"}], "title": "Station", "type": "array"},
  "notes": {"additionalProperties": {"type": "string"}, "default": {}, "title": "Notes",
    "type": "object"}},
"required": ["done", "work"], "title": "Card", "type": "object"})";

TEST(Pydantic, OptionalFieldsGiveTheInnerMessage) {
  const RuleSet rules = RuleSet::compile(kPydanticCard);
  const auto with = [&](const std::string& more) {
    return messages(rules, R"({"done": "2024-02-29", "work": {"kind": "check"}, )" + more + "}");
  };
  EXPECT_EQ(with(R"("chapter": null)"), Texts{});
  EXPECT_EQ(with(R"("chapter": 240)"), Texts{"chapter is 240; expected at most 100."});
  EXPECT_EQ(with(R"("chapter": "24")"), Texts{R"(chapter is "24"; expected an integer or null.)"});
  EXPECT_EQ(with(R"("part": {"number": "A-1", "parts": [{"number": "A-2", "condition": "old"}]})"),
            Texts{R"(part.parts.0.condition is "old"; expected one of "new", "overhauled".)"});
}

TEST(Pydantic, AUnionSaysWhyEachAlternativeFails) {
  EXPECT_EQ(messages(RuleSet::compile(kPydanticCard),
                     R"({"done": "2023-02-29", "work": {"kind": "repair"}})"),
            (Texts{R"(done is "2023-02-29"; expected a date such as 2027-01-31.)",
                   "work fits none of the alternatives: work.hours is missing; it is required / "
                   R"(work.kind is "repair"; expected "check".)"}));
}

TEST(FieldTypes, FollowReferencesAndAlternatives) {
  using enum FieldType::Kind;
  const RuleSet rules = RuleSet::compile(kPydanticCard);
  EXPECT_EQ(rules.fields(),
            (Texts{"chapter", "done", "signed", "part", "work", "zones", "station", "notes"}));
  EXPECT_EQ(rules.type_of("chapter"), (FieldType{integer, false, true}));
  EXPECT_EQ(rules.type_of("done"), (FieldType{string, true, false}));
  EXPECT_EQ(rules.type_of("signed"), (FieldType{boolean, false, false}));
  EXPECT_EQ(rules.type_of("part"), (FieldType{other, false, true}));
  EXPECT_EQ(rules.type_of("absent"), std::nullopt);

  const RuleSet indirect = RuleSet::compile(R"({"$ref": "#/$defs/a", "$defs": {"a": {
    "properties": {"hours": {"type": "number"}, "zone": {"enum": [1, 2]}}, "required": ["zone"]}}})");
  EXPECT_EQ(indirect.type_of("hours"), (FieldType{number, false, false}));
  EXPECT_EQ(indirect.type_of("zone"), (FieldType{integer, true, false}));
}

}  // namespace
}  // namespace redtag::testing
