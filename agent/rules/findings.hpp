#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "agent/rules/value.hpp"
#include "agent/rules/violation.hpp"

namespace redtag::rules {

// Where a value stands: a chain through the stack, so that a valid record pays for no text.
struct Location {
  static constexpr std::size_t kNoIndex = std::string_view::npos;

  // Null for the whole record.
  const Location* parent = nullptr;
  std::string_view key{};
  std::size_t index = kNoIndex;

  Location member(std::string_view name) const { return {this, name}; }
  Location item(std::size_t position) const { return {this, {}, position}; }

  // Short and printable: "parts.0.serial".
  std::string dotted() const;
};

// How a broken rule is put to a person.
struct Wording {
  std::string_view code;
  std::string cause;
  std::string expected;
};

// Collects violations. Past kMaxViolations it only counts them.
class Findings {
 public:
  // "<location> is <value>; expected <…>."
  void add(const Location& at, Value value, const Wording& wording);
  // "<location> <predicate>."
  void add(const Location& at, std::string_view code, std::string_view cause,
           std::string_view predicate);

  std::size_t count() const { return count_; }
  std::vector<Violation> take();

 private:
  void append(const Location& at, std::string_view code, std::string_view cause,
              std::initializer_list<std::string_view> predicate);

  std::vector<Violation> violations_;
  std::size_t count_ = 0;
};

// Adds each key that an object, at any depth, has more than once.
void find_repeated_keys(Value value, const Location& at, Findings& findings);

std::vector<std::string_view> sorted_keys(Value object);

}  // namespace redtag::rules
