#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agent/rules/document.hpp"
#include "agent/rules/ledger_fields.hpp"
#include "agent/rules/site_list.hpp"
#include "agent/rules/violation.hpp"
#include "platform/sha256.hpp"

namespace redtag {

using RulesHash = Hash<struct RulesTag>;

constexpr std::size_t kMaxRuleSetBytes = std::size_t{1} << 20U;

// What a rule set says of one record.
struct Judgement {
  std::vector<Violation> violations{};
  // The kind of page, when it is no maintenance record: "cover_sheet". It then has no violations,
  // and must not be filed.
  std::string skipped{};
  // There are violations, and every one is a confidence below the floor.
  bool low_confidence = false;
  // Set when the record is valid once coerced: the locations as the rule set names them, each
  // once, and the record to file. Outside those values it has the bytes that it came with.
  std::vector<std::string> coerced{};
  std::string coerced_json{};

  bool valid() const { return violations.empty(); }
};

// What a top-level field may hold, for formats in which every value is text.
struct FieldType {
  // A field that may be text is `string`, whatever else it may be. `other` is a list or an object.
  enum class Kind { string, integer, number, boolean, other };

  Kind kind = Kind::string;
  bool required = false;
  bool nullable = false;

  bool operator==(const FieldType&) const = default;
};

// A JSON Schema, compiled. Copies share it.
class RuleSet {
 public:
  // Throws Fault::usage, naming the keyword and where it stands, for anything we cannot enforce.
  // So it does for a list that `lists` lacks; one with the wrong bytes is Fault::damaged.
  static RuleSet compile(std::string text, const SiteLists* lists = nullptr);
  // The lists that `compile` will ask for. It refuses all else that `compile` would.
  static std::vector<NamedList> lists_named(std::string_view text);
  // config/rules/mro-basic.json, built in.
  static RuleSet basic();

  // Afterwards `document` holds the record as it would be filed, if it is JSON at all.
  Judgement judge(std::string_view record, Document& document) const;

  // The bytes that were compiled, and their SHA-256.
  const std::string& text() const;
  const RulesHash& hash() const;
  // The schema's title, or empty.
  const std::string& title() const;
  const LedgerFields& ledger_fields() const;
  // The top-level field that holds the OCR engine's confidences, or empty.
  std::string_view confidence_field() const;
  // The top-level fields that the schema names, in its order.
  const std::vector<std::string>& fields() const;
  // Nothing for any other name. It walks the schema, so ask once for each column.
  std::optional<FieldType> type_of(std::string_view field) const;

 private:
  struct Compiled;
  explicit RuleSet(std::shared_ptr<const Compiled> compiled);

  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace redtag
