#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "agent/rules/findings.hpp"
#include "agent/rules/schema.hpp"

namespace redtag::rules {

// Puts one record through schemas. A recursive schema can ask for work that is exponential in the
// depth of a record, so the work is counted, and given up at a limit that is linear in its size.
class Validator {
 public:
  explicit Validator(std::size_t record_bytes)
      : max_steps_(1'000'000 + 64 * std::uint64_t{record_bytes}) {}

  // With `findings`, adds every violation. Without, stops at the first.
  [[gnu::noinline]] bool check(const Schema& schema, Value value, const Location& at,
                               Findings* findings);
  bool passes(const Schema& schema, Value value) { return check(schema, value, {}, nullptr); }

  // If so, no answer that it gave means anything.
  bool gave_up() const { return steps_ > max_steps_; }

 private:
  // A value, where it stands, and where its violations go.
  struct Subject {
    Value value;
    const Location& at;
    Findings* findings;
  };

  bool check(const Schema& schema, const Subject& subject) {
    return check(schema, subject.value, subject.at, subject.findings);
  }
  bool check_parts(const Schema& schema, const Subject& subject);

  // containers.cpp
  bool check_object(const ObjectRules& rules, const Subject& object);
  bool check_member(const ObjectRules& rules, const Property* property, const Subject& member);
  [[gnu::noinline]] bool check_name(const Schema& schema, const Subject& member);
  [[gnu::noinline]] bool check_required(const ObjectRules& rules, const Subject& object);
  bool check_array(const ArrayRules& rules, const Subject& array);
  bool check_contains(const ArrayRules& rules, const Subject& array);

  // combinations.cpp
  bool check_combinations(const Schema& schema, const Subject& subject);
  bool check_alternatives(const Schema& schema, const Schemas& alternatives, bool only_one,
                          const Subject& subject);
  void explain_alternatives(const Schema& schema, const Schemas& alternatives,
                            std::string_view code, const Subject& subject);

  // unevaluated.cpp
  bool check_unevaluated(const Schema& schema, const Schema& rest, const Subject& container);
  void mark_evaluated(const Schema& schema, Value container, std::vector<bool>& evaluated);
  Schemas applied_in_place(const Schema& schema, Value container);

  std::uint64_t steps_ = 0;
  std::uint64_t max_steps_;
  std::size_t depth_ = 0;
};

// Adds that `value` is of none of these types.
void add_wrong_type(Types types, Value value, const Location& at, Findings& findings);

}  // namespace redtag::rules
