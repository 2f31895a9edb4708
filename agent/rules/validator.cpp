#include "agent/rules/validator.hpp"

namespace redtag::rules {
namespace {

// Bounds the stack.
constexpr std::size_t kMaxSchemaDepth = 512;

const Schema* unevaluated_rule(const Schema& schema, Value value) {
  if (schema.object && value.is_object()) return schema.object->unevaluated;
  return schema.array && value.is_array() ? schema.array->unevaluated : nullptr;
}

}  // namespace

void add_wrong_type(Types types, Value value, const Location& at, Findings& findings) {
  if (types == 0) {
    const char* expected = at.key.empty() ? "nothing there" : "no such field";
    findings.add(at, value, {"not_allowed", "not allowed", expected});
    return;
  }
  // That an optional field may be null is no part of the cause.
  const Types wanted = types == kNull ? kNull : types & ~kNull;
  findings.add(at, value, {"type", "not " + shown_types(wanted), shown_types(types)});
}

bool Validator::check(const Schema& schema, Value value, const Location& at, Findings* findings) {
  if (++steps_ > max_steps_) return false;
  const Types type = json_type(value);
  if ((schema.types & type) == 0) {
    if (findings != nullptr) add_wrong_type(schema.types, value, at, *findings);
    return false;
  }
  bool valid = true;
  for (const Assertion& assertion : schema.assertions) {
    if ((assertion.applies_to & type) == 0 || assertion.holds(value, steps_)) continue;
    if (findings == nullptr) return false;
    findings->add(at, value, assertion.wording);
    valid = false;
  }
  if ((type & (kObject | kArray)) == 0 && !schema.combinations) return valid;

  if (++depth_ > kMaxSchemaDepth) steps_ += max_steps_;
  valid &= check_parts(schema, {value, at, findings});
  --depth_;
  return valid;
}

bool Validator::check_parts(const Schema& schema, const Subject& subject) {
  bool valid = true;
  const auto goes_on = [&] { return valid || subject.findings != nullptr; };
  if (schema.object && subject.value.is_object()) valid = check_object(*schema.object, subject);
  if (schema.array && subject.value.is_array()) valid = check_array(*schema.array, subject);
  if (schema.combinations && goes_on()) valid &= check_combinations(schema, subject);
  const Schema* rest = unevaluated_rule(schema, subject.value);
  if (rest != nullptr && goes_on()) valid &= check_unevaluated(schema, *rest, subject);
  return valid;
}

}  // namespace redtag::rules
