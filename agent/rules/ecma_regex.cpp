#include "agent/rules/ecma_regex.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>
#include <utility>

#include "platform/error.hpp"
#include "platform/text.hpp"

namespace redtag::rules {
namespace {

// RE2's own \s is ASCII only, and lacks the vertical tab.
constexpr std::string_view kSpaces =
    R"(\t-\r \xA0\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF})";
constexpr std::string_view kNotSpaces =
    R"(\x00-\x08\x0E-\x1F!-\x9F\xA1-\x{167F}\x{1681}-\x{1FFF}\x{200B}-\x{2027}\x{202A}-\x{202E})"
    R"(\x{2030}-\x{205E}\x{2060}-\x{2FFF}\x{3001}-\x{FEFE}\x{FF00}-\x{10FFFF})";
constexpr std::string_view kEverything = R"(\x00-\x{10FFFF})";

constexpr std::array<std::pair<std::string_view, std::string_view>, 10> kCategories{{
    {"Letter", "L"},
    {"Uppercase_Letter", "Lu"},
    {"Lowercase_Letter", "Ll"},
    {"Mark", "M"},
    {"Number", "N"},
    {"Decimal_Number", "Nd"},
    {"digit", "Nd"},
    {"Punctuation", "P"},
    {"Symbol", "S"},
    {"Separator", "Z"},
}};

// One character or a set of them, written so that it can stand between brackets.
struct Atom {
  std::string text;
  bool is_set = false;
};

Atom code_point_atom(unsigned point) { return {fmt::format("\\x{{{:X}}}", point)}; }

[[noreturn]] void unsupported(std::string_view construct) {
  fail(Fault::usage, "{} is not supported", printable(construct));
}

class RegexTranslator {
 public:
  explicit RegexTranslator(std::string_view ecma) : rest_(ecma) {}

  std::string translate() {
    std::string out;
    while (!rest_.empty()) out += term();
    return out;
  }

 private:
  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  template <typename... Captures>
  bool take(const RE2& syntax, Captures&&... captures) {
    re2::StringPiece rest = rest_;
    if (!RE2::Consume(&rest, syntax, std::forward<Captures>(captures)...)) return false;
    rest_ = {rest.data(), rest.size()};
    return true;
  }

  std::string term() {
    // Without (?m), RE2's ^ and $ match only at the very ends, as ECMA-262's do.
    static const RE2 same(R"(([$^|)*+?]|\\b|\{(?:0|[1-9]\d{0,3})(?:,(?:0|[1-9]\d{0,3})?)?\}))");
    if (std::string text; take(same, &text)) return text;
    if (take("(")) return group();
    if (take("[")) return character_class();
    if (take(".")) return R"([^\n\r\x{2028}\x{2029}])";
    // Dialects disagree on these: {,3} and [[:alpha:]] are plain text to ECMA-262.
    if (rest_.find_first_of("{}]") == 0) unsupported(fmt::format("an unescaped {}", rest_[0]));
    return '[' + atom().text + ']';
  }

  std::string group() {
    static const RE2 plain(R"(\?(?::|<[A-Za-z_]\w*>))");
    if (take("?=") || take("?!")) unsupported("lookahead");
    if (take("?<=") || take("?<!")) unsupported("lookbehind");
    if (!take(plain) && rest_.starts_with('?')) {
      unsupported(fmt::format("the group or flag ({}", rest_.substr(0, 2)));
    }
    return "(?:";
  }

  std::string character_class() {
    const bool negated = take("^");
    if (take("]")) return fmt::format("[{}{}]", negated ? "" : "^", kEverything);
    std::string out = negated ? "[^" : "[";
    while (!take("]")) {
      const Atom first = atom();
      out += first.text;
      if (rest_.starts_with("-]") || !take("-")) continue;
      const Atom last = atom();
      out += (first.is_set || last.is_set ? "\\-" : "-") + last.text;
    }
    return out + ']';
  }

  Atom atom() {
    static const RE2 character("(?s)(.)");
    if (take("\\")) return escape();
    std::string text;
    if (!take(character, &text)) fail(Fault::usage, "a [ is not closed");
    return text.size() > 1 ? Atom{text} : code_point_atom(static_cast<unsigned char>(text[0]));
  }

  Atom escape() {
    static const RE2 same_set("([dDwW])");
    static const RE2 same_character(R"(([fnrtv]|[ -/:-@\[-`{-~]))");
    static const RE2 control("c([A-Za-z])");
    static const RE2 property(R"(([pP])\{(?:General_Category=|gc=|Script=|sc=)?(\w+)\})");
    std::string text;
    if (take(same_set, &text)) return {'\\' + text, true};
    if (take(same_character, &text)) return {'\\' + text};
    if (take(control, &text)) return code_point_atom(static_cast<unsigned char>(text[0]) % 32U);
    if (std::string name; take(property, &text, &name)) return unicode_property(text, name);
    if (take("s")) return {std::string(kSpaces), true};
    if (take("S")) return {std::string(kNotSpaces), true};
    if (take("b")) return code_point_atom('\b');
    return numeric_escape();
  }

  Atom numeric_escape() {
    static const RE2 pair(R"(u([Dd][89ABab][[:xdigit:]]{2})\\u([Dd][C-Fc-f][[:xdigit:]]{2}))");
    static const std::array<RE2, 3> singles{"x([[:xdigit:]]{2})", "u([[:xdigit:]]{4})",
                                            R"(u\{([[:xdigit:]]{1,6})\})"};
    unsigned point = 0;
    if (unsigned low = 0; take(pair, RE2::Hex(&point), RE2::Hex(&low))) {
      return code_point_atom(0x10000 + ((point - 0xD800) << 10U) + (low - 0xDC00));
    }
    for (const RE2& single : singles) {
      if (take(single, RE2::Hex(&point))) return code_point_atom(point);
    }
    if (rest_.find_first_of("123456789k") == 0) unsupported("a backreference");
    if (rest_.find_first_of("0123456789", 1) != 1 && take("0")) return code_point_atom(0);
    unsupported(fmt::format("the escape \\{}", rest_.substr(0, 1)));
  }

  static Atom unicode_property(std::string_view sign, std::string_view name) {
    // RE2 leaves unassigned code points out of this one.
    if (name == "C") unsupported("\\p{C}");
    for (const auto& [long_name, short_name] : kCategories) {
      if (name == long_name) name = short_name;
    }
    return {fmt::format("\\{}{{{}}}", sign, name), true};
  }

  std::string_view rest_;
};

}  // namespace

std::string translate_to_re2(std::string_view ecma) { return RegexTranslator(ecma).translate(); }

}  // namespace redtag::rules
