#include "agent/protocol/line_identity.hpp"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <memory_resource>
#include <set>

#include "agent/rules/part_number.hpp"
#include "platform/bytes.hpp"
#include "platform/error.hpp"

namespace redtag {
namespace {

using Value = simdjson::dom::element;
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

// Writes a value so that different values never share their bytes: each starts with a letter for
// its type, strings carry their length, and members are sorted by key.
class NormalForm {
 public:
  NormalForm(std::string& out, const LedgerFields& fields) : out_(out), fields_(fields) {}

  void write(Value value, const std::pmr::vector<std::string_view>& part_paths, bool top_level) {
    switch (value.type()) {
      case ValueType::OBJECT: return write_object(value, part_paths, top_level);
      case ValueType::ARRAY: return write_array(value, part_paths);
      case ValueType::STRING: return write_string(value, std::ranges::count(part_paths, "") > 0);
      case ValueType::BOOL: out_ += bool(value) ? 't' : 'f'; return;
      case ValueType::NULL_VALUE: out_ += 'z'; return;
      default:
        out_ += 'n';
        append_number(out_, value);
        out_ += ';';
    }
  }

  void write_record(Value record) {
    write(record, {fields_.part_numbers.begin(), fields_.part_numbers.end(), &memory_}, true);
  }

 private:
  // What is left of each path that leads through `step`.
  std::pmr::vector<std::string_view> below(const std::pmr::vector<std::string_view>& paths,
                                           std::string_view step) {
    std::pmr::vector<std::string_view> rest(&memory_);
    for (const std::string_view path : paths) {
      if (step.empty() || !path.starts_with(step)) continue;
      if (path.size() == step.size()) rest.emplace_back();
      if (path.size() > step.size() && path[step.size()] == '.') {
        rest.push_back(path.substr(step.size() + 1));
      }
    }
    return rest;
  }

  void write_object(simdjson::dom::object object, const std::pmr::vector<std::string_view>& paths,
                    bool top_level) {
    std::pmr::vector<simdjson::dom::key_value_pair> members(&memory_);
    members.reserve(object.size());
    for (const auto member : object) {
      const bool ignored = top_level && std::ranges::count(fields_.ignored, member.key) > 0;
      if (!ignored) members.push_back(member);
    }
    std::ranges::sort(members, {}, &simdjson::dom::key_value_pair::key);
    out_ += '{';
    for (const auto& member : members) {
      write_string(member.key, false);
      write(member.value, below(paths, member.key), false);
    }
    out_ += '}';
  }

  void write_array(simdjson::dom::array array, const std::pmr::vector<std::string_view>& paths) {
    const auto element_paths = below(paths, "*");
    out_ += '[';
    for (const Value element : array) write(element, element_paths, false);
    out_ += ']';
  }

  void write_string(std::string_view text, bool is_part_number) {
    out_ += 's';
    if (!is_part_number) return ByteWriter(out_).put(text);
    std::string normal;
    rules::append_normal_part_number(normal, text);
    ByteWriter(out_).put(normal);
  }

  std::string& out_;
  const LedgerFields& fields_;
  // A usual record needs no heap.
  std::array<std::byte, 1024> buffer_;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  std::pmr::monotonic_buffer_resource memory_{buffer_.data(), buffer_.size()};
};

// A key field that is absent, or is neither text nor a number, adds nothing.
void append_key_field(std::string& out, Value value, std::string_view path) {
  Value member;
  if (value[path].get(member) == simdjson::SUCCESS) {
    if (member.is_string()) out += std::string_view(member);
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
  NormalForm(normal_form_, fields).write_record(root);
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
