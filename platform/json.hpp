#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "platform/error.hpp"

struct cJSON;

namespace redtag {

// A value in JSON that is ours: configuration, commands, status, replies. Never evidence, because
// cJSON accepts broken JSON and rounds large numbers.
//
// A member that is absent or null is an empty Json. Reading a value as the wrong type throws an
// Error that names its dotted path. Copies share the document, and keep it alive.
class Json {
 public:
  // Integers above this lose digits in cJSON.
  static constexpr std::uint64_t kMaxExact = std::uint64_t{1} << 53U;

  Json() = default;
  // `fault` is what this and every later complaint about the document is thrown as. A value takes
  // 80 bytes however short it is, so for text from outside give `most_values`.
  static Json parse(std::string_view text, Fault fault = Fault::malformed,
                    std::size_t most_values = SIZE_MAX);

  explicit operator bool() const;
  bool is_text() const;
  bool is_object() const;

  Json operator[](std::string_view key) const;
  // The elements of an array or the members of an object; none if the value is absent.
  std::vector<Json> elements() const;
  std::vector<Json> members() const;
  // The key under which this value stands in its object.
  std::string_view key() const;

  std::string text() const;
  std::uint64_t number(std::uint64_t least = 0, std::uint64_t most = kMaxExact) const;
  double real(double least = std::numeric_limits<double>::lowest(),
              double most = std::numeric_limits<double>::max()) const;
  std::vector<std::string> texts() const;
  // What JsonWriter::bytes wrote under `key`.
  std::string bytes(std::string_view key) const;

  // These give the fallback when the value is absent, and still refuse a wrong type.
  std::string text_or(std::string_view fallback = {}) const;
  std::uint64_t number_or(std::uint64_t fallback, std::uint64_t least = 0,
                          std::uint64_t most = kMaxExact) const;
  bool flag_or(bool fallback = false) const;

  // A Hash<Tag> from 64 hex digits.
  template <typename AnyHash>
  AnyHash hash() const {
    const auto parsed = AnyHash::parse(text());
    if (!parsed) reject("must be 64 hex digits");
    return *parsed;
  }

  // Refuses a member that is repeated or not among `keys`.
  void allow_only(std::initializer_list<std::string_view> keys) const;
  // Throws "<path> <complaint>".
  [[noreturn]] void reject(std::string_view complaint) const;

  std::string print() const;

 private:
  Json child(const cJSON* node, std::string_view name) const;
  void expect(bool right_type, std::string_view type) const;

  std::shared_ptr<cJSON> document_;
  const cJSON* node_ = nullptr;
  std::string path_;
  Fault fault_ = Fault::malformed;
};

}  // namespace redtag
