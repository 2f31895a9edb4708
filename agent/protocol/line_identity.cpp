#include "agent/protocol/line_identity.hpp"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <set>

#include "agent/rules/part_number.hpp"
#include "agent/rules/value.hpp"
#include "platform/bytes.hpp"
#include "platform/error.hpp"

namespace redtag {
namespace {

using rules::Value;
using ValueType = simdjson::dom::element_type;

template <typename Number>
void append_decimal(std::string& out, Number number) {
  std::array<char, 32> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
  out.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

// 2, 2.0 and 2e0 are one number.
void append_number(std::string& out, Value number) {
  if (number.type() == ValueType::INT64) return append_decimal(out, std::int64_t(number));
  if (number.type() == ValueType::UINT64) return append_decimal(out, std::uint64_t(number));
  const double real = number;
  const bool whole = real == std::floor(real) && std::abs(real) < 0x1p63;
  whole ? append_decimal(out, static_cast<std::int64_t>(real)) : append_decimal(out, real);
}

// The last step on the way from the record to a value.
struct PathStep {
  const PathStep* before;
  std::string_view name;
};

bool leads_to(std::string_view path, const PathStep* step) {
  if (step == nullptr || step->name.empty() || !path.ends_with(step->name)) return false;
  path.remove_suffix(step->name.size());
  if (step->before == nullptr) return path.empty();
  return path.ends_with('.') && leads_to(path.substr(0, path.size() - 1), step->before);
}

// Writes a value so that different values never share their bytes: each starts with a letter for
// its type, strings carry their length, and members are sorted by key.
class NormalForm {
 public:
  NormalForm(std::string& out, const LedgerFields& fields) : out_(out), fields_(fields) {
    members_.clear();
  }

  // `step` leads to the value, and is null for the record itself.
  [[gnu::flatten]] void write(Value value, const PathStep* step) {
    switch (value.type()) {
      case ValueType::OBJECT: return write_object(rules::members_of(value), step);
      case ValueType::ARRAY: return write_array(rules::items_of(value), step);
      case ValueType::STRING: return write_text(rules::text_of(value), step);
      case ValueType::BOOL: out_ += value.get_bool().value_unsafe() ? 't' : 'f'; return;
      case ValueType::NULL_VALUE: out_ += 'z'; return;
      default:
        out_ += 'n';
        append_number(out_, value);
        out_ += ';';
    }
  }

 private:
  using Member = simdjson::dom::key_value_pair;

  // Keys mostly differ at once, which saves a call.
  static bool sorts_before(const Member& left, const Member& right) {
    if (left.key.empty() || right.key.empty() || left.key[0] == right.key[0]) {
      return left.key < right.key;
    }
    return std::char_traits<char>::lt(left.key[0], right.key[0]);
  }

  [[gnu::flatten, gnu::noinline]] void write_object(simdjson::dom::object object,
                                                    const PathStep* step) {
    const std::size_t first = members_.size();
    for (const auto member : object) {
      const bool ignored = step == nullptr && std::ranges::count(fields_.ignored, member.key) > 0;
      if (!ignored) members_.push_back(member);
    }
    const auto own = members_.begin() + static_cast<std::ptrdiff_t>(first);
    std::sort(own, members_.end(),
              [](auto& left, auto& right) { return sorts_before(left, right); });
    out_ += '{';
    for (std::size_t index = first; index < members_.size(); ++index) {
      const PathStep inner{step, members_[index].key};
      write_string(inner.name);
      write(members_[index].value, &inner);
    }
    out_ += '}';
    members_.erase(members_.begin() + static_cast<std::ptrdiff_t>(first), members_.end());
  }

  [[gnu::noinline]] void write_array(simdjson::dom::array array, const PathStep* step) {
    const PathStep inner{step, "*"};
    out_ += '[';
    for (const Value element : array) write(element, &inner);
    out_ += ']';
  }

  void write_text(std::string_view text, const PathStep* step) {
    const auto names_it = [&](const std::string& path) { return leads_to(path, step); };
    if (std::ranges::none_of(fields_.part_numbers, names_it)) return write_string(text);
    std::string normal;
    rules::append_normal_part_number(normal, text);
    write_string(normal);
  }

  void write_string(std::string_view text) {
    out_ += 's';
    ByteWriter(out_).put(text);
  }

  std::string& out_;
  const LedgerFields& fields_;
  // Those of each object that is being written, the innermost last. Kept to save allocating.
  static inline thread_local std::vector<Member> members_;
};

// A key field that is absent, or is neither text nor a number, adds nothing.
[[gnu::flatten]] void append_key_field(std::string& out, Value value, std::string_view path) {
  Value member;
  if (value[path].get(member) == simdjson::SUCCESS) {
    if (member.is_string()) out += rules::text_of(member);
    if (member.is_number()) append_number(out, member);
  } else if (const std::size_t dot = path.find('.'); dot != std::string_view::npos) {
    if (value[path.substr(0, dot)].get(member) != simdjson::SUCCESS) return;
    append_key_field(out, member, path.substr(dot + 1));
  }
}

}  // namespace

void LineIdentity::compute(const Document& record, const LedgerFields& fields) {
  const Value root = record.root();
  ledger_key_.clear();
  lead_size_ = 0;
  for (std::size_t index = 0; index < fields.key.size(); ++index) {
    if (index > 0) ledger_key_ += ':';
    append_key_field(ledger_key_, root, fields.key[index]);
    if (index == 0) lead_size_ = ledger_key_.size();
  }
  normal_form_.clear();
  NormalForm(normal_form_, fields).write(root, nullptr);
}

void LineIdentity::compute(std::string_view json, const LedgerFields& fields) {
  if (const auto violation = scratch_.parse(json)) {
    fail(Fault::malformed, "a filed record cannot be read: {}", violation->message);
  }
  compute(scratch_, fields);
}

CorrectionId correction_id(const std::vector<Line>& lines, const LedgerFields& fields) {
  LineIdentity identity;
  std::set<LineId> ids;
  for (const Line& line : lines) {
    identity.compute(line.json(), fields);
    ids.insert(identity.id());
  }
  Sha256 hash;
  for (const LineId& id : ids) hash.add(id.bytes());
  return {hash.finish()};
}

}  // namespace redtag
