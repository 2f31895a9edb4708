#include "agent/rules/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "platform/text.hpp"

namespace redtag::rules {
namespace {

constexpr std::size_t kKeyBytes = 64;
constexpr std::size_t kLocationBytes = 256;

// Comparing the pairs of a few keys needs no allocation, and most differ in length.
class FewKeys {
 public:
  // False when the key is a repeat, or one too many to tell.
  bool add(std::string_view key) {
    if (count_ == keys_.size()) return false;
    for (std::size_t index = 0; index < count_; ++index) {
      if (key == std::string_view(keys_[index].data, keys_[index].size)) return false;
    }
    keys_[count_++] = {key.data(), key.size()};
    return true;
  }

 private:
  // Not a string_view, so that the array is not cleared for each object.
  struct Key {
    const char* data;
    std::size_t size;
  };
  std::array<Key, 24> keys_;
  std::size_t count_ = 0;
};

[[gnu::noinline]] void add_repeats(Value object, const Location& at, Findings& findings) {
  const std::vector<std::string_view> keys = sorted_keys(object);
  for (auto key = keys.begin(); (key = std::adjacent_find(key, keys.end())) != keys.end();) {
    findings.add(at.member(*key), "repeated_key", "repeated",
                 "is given more than once; expected one value");
    key = std::upper_bound(key, keys.end(), *key);
  }
}

bool is_container(Value value) { return value.is_object() || value.is_array(); }

}  // namespace

std::string Location::dotted() const {
  if (parent == nullptr) return {};
  std::string step;
  if (index != kNoIndex) {
    step = std::to_string(index);
  } else if (key.empty()) {
    step = R"("")";
  } else {
    step = key.size() <= kKeyBytes ? printable(key) : printable(shortened(key, kKeyBytes));
  }
  if (parent->parent == nullptr) return step;
  return shortened(parent->dotted() + '.' + step, kLocationBytes);
}

void Findings::add(const Location& at, Value value, const Wording& wording) {
  if (++count_ > kMaxViolations) return;
  append(at, wording.code, wording.cause, {"is ", shown(value), "; expected ", wording.expected});
}

void Findings::add(const Location& at, std::string_view code, std::string_view cause,
                   std::string_view predicate) {
  if (++count_ <= kMaxViolations) append(at, code, cause, {predicate});
}

void Findings::append(const Location& at, std::string_view code, std::string_view cause,
                      std::initializer_list<std::string_view> predicate) {
  Violation violation{at.dotted(), std::string(code), std::string(cause), {}};
  std::string& message = violation.message;
  message.reserve(128);
  message.append(at.parent == nullptr ? std::string_view("The record") : violation.location) += ' ';
  for (const std::string_view part : predicate) message += part;
  message += '.';
  violations_.push_back(std::move(violation));
}

std::vector<Violation> Findings::take() {
  if (count_ > kMaxViolations) {
    append({}, "more", "more violations",
           {"has ", counted(count_ - kMaxViolations, "more violation")});
  }
  count_ = 0;
  return std::move(violations_);
}

std::vector<std::string_view> sorted_keys(Value object) {
  std::vector<std::string_view> keys;
  keys.reserve(members_of(object).size());
  for (const auto member : members_of(object)) keys.push_back(member.key);
  std::ranges::sort(keys);
  return keys;
}

// Every record passes through here, so simdjson's iterators are inlined.
[[gnu::flatten]] void find_repeated_keys(Value value, const Location& at, Findings& findings) {
  if (value.is_object()) {
    FewKeys few;
    bool distinct = true;
    for (const auto [key, member] : members_of(value)) {
      distinct = distinct && few.add(key);
      if (is_container(member)) find_repeated_keys(member, at.member(key), findings);
    }
    if (!distinct) add_repeats(value, at, findings);
  } else if (value.is_array()) {
    std::size_t index = 0;
    for (const Value item : items_of(value)) find_repeated_keys(item, at.item(index++), findings);
  }
}

}  // namespace redtag::rules
