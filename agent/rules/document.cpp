#include "agent/rules/document.hpp"

#include <fmt/core.h>
#include <re2/re2.h>
#include <simdjson.h>

#include <new>

#include "agent/rules/tokens.hpp"
#include "platform/text.hpp"

namespace redtag {
namespace {

Violation unreadable(std::string_view code, std::string_view cause, std::string_view detail) {
  return {"", std::string(code), std::string(cause), fmt::format("The record {}.", detail)};
}

Violation not_json(std::string_view why) {
  return unreadable("not_json", "not JSON", fmt::format("is not JSON: {}", why));
}

bool nests_too_deep(std::string_view bytes) {
  std::size_t depth = 0;
  rules::Tokens tokens(bytes);
  for (auto token = tokens.next(); !token.empty(); token = tokens.next()) {
    if ((token == "[" || token == "{") && ++depth > kMaxNesting) return true;
    if ((token == "]" || token == "}") && depth > 0) --depth;
  }
  return false;
}

Violation too_deep() {
  return unreadable("too_deep", "nested too deep",
                    fmt::format("is nested more than {} levels deep", kMaxNesting));
}

// Text that opens no bracket is left to the parser, which stops after its first value.
bool has_too_many_values(std::string_view bytes) {
  if (bytes.size() < 2 * kMaxValues) return false;
  rules::Tokens tokens(bytes);
  std::string_view token = tokens.next();
  if (token != "[" && token != "{") return false;
  std::size_t count = 0;
  for (; !token.empty() && count <= kMaxValues; token = tokens.next()) {
    if (token != "]" && token != "}") ++count;
  }
  return count > kMaxValues;
}

// simdjson says that a number is wrong, but not which or why.
Violation wrong_number(std::string_view bytes, simdjson::dom::parser& parser) {
  static const RE2 leading_zero(R"(-?0\d+(\.\d+)?)");
  static const RE2 well_formed(R"(-?\d+(\.\d+)?([eE][-+]?\d+)?)");
  rules::Tokens tokens(bytes);
  for (auto token = tokens.next(); !token.empty(); token = tokens.next()) {
    if (token.find_first_of("-0123456789") != 0) continue;
    if (parser.parse(token.data(), token.size()).error() == simdjson::SUCCESS) continue;
    const std::string number = printable(shortened(token, 40));
    if (RE2::FullMatch(token, leading_zero)) {
      return unreadable("leading_zero", "a number with a leading zero",
                        fmt::format("holds {}; a JSON number cannot have a leading zero", number));
    }
    if (RE2::FullMatch(token, well_formed)) {
      return unreadable("huge_number", "a number too large",
                        fmt::format("holds {}, a number too large to keep exactly", number));
    }
    return not_json(fmt::format("{} is not a number", number));
  }
  return not_json("a value is neither a number nor text in double quotes");
}

Violation explain(simdjson::error_code error, std::string_view bytes,
                  simdjson::dom::parser& parser) {
  if (const std::size_t nul = bytes.find('\0'); nul != std::string_view::npos) {
    return unreadable("nul_byte", "a NUL byte",
                      fmt::format("has a NUL at byte {}; expected UTF-8 text", nul + 1));
  }
  if (!is_utf8(bytes)) return unreadable("not_utf8", "not UTF-8", "is not valid UTF-8 text");
  switch (error) {
    case simdjson::MEMALLOC: throw std::bad_alloc();
    case simdjson::DEPTH_ERROR: return too_deep();
    case simdjson::NUMBER_ERROR: return wrong_number(bytes, parser);
    case simdjson::EMPTY: return not_json("it is empty");
    case simdjson::UNCLOSED_STRING: return not_json("a quotation mark is not closed");
    case simdjson::UNESCAPED_CHARS:
      return not_json("there is a line end, tab or control character between quotation marks");
    case simdjson::STRING_ERROR: return not_json("a backslash escape is wrong");
    default:
      return not_json("a bracket, comma, colon or quotation mark is missing or out of place");
  }
}

}  // namespace

struct Document::Parser {
  Parser() { set_depth(kMaxNesting); }

  void set_depth(std::size_t depth) {
    const std::size_t capacity =
        std::max(json.capacity(), simdjson::dom::MINIMAL_DOCUMENT_CAPACITY);
    if (json.allocate(capacity, depth) != simdjson::SUCCESS) throw std::bad_alloc();
  }

  simdjson::error_code read(std::string_view bytes) {
    return json.parse(bytes.empty() ? "" : bytes.data(), bytes.size()).get(root);
  }

  simdjson::dom::parser json;
  simdjson::dom::element root;
};

Document::Document() = default;
Document::Document(Document&&) noexcept = default;
Document& Document::operator=(Document&&) noexcept = default;
Document::~Document() = default;

std::optional<Violation> Document::parse(std::string_view bytes) {
  if (has_too_many_values(bytes)) {
    if (nests_too_deep(bytes)) return too_deep();
    return unreadable("too_many_values", "too many values",
                      fmt::format("has more than {} keys and values", with_commas(kMaxValues)));
  }
  if (!parser_) parser_ = std::make_unique<Parser>();
  simdjson::error_code error = parser_->read(bytes);
  // simdjson does not count an empty innermost level, so no setting of its limit is exactly ours.
  // It is set one short, and the rare record that reaches it is measured.
  if (error == simdjson::DEPTH_ERROR && !nests_too_deep(bytes)) {
    parser_->set_depth(kMaxNesting + 1);
    error = parser_->read(bytes);
    parser_->set_depth(kMaxNesting);
  }
  if (error == simdjson::SUCCESS) return std::nullopt;
  return explain(error, bytes, parser_->json);
}

simdjson::dom::element Document::root() const { return parser_->root; }

}  // namespace redtag
