#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

namespace re2 {
class RE2;
}

namespace redtag::rules {

// An ECMA-262 regular expression, matched in time linear in the text.
class Pattern {
 public:
  // Throws Fault::usage, saying what in it cannot be enforced.
  explicit Pattern(std::string_view ecma);
  ~Pattern();

  // Anywhere in `text`, unless the pattern is anchored.
  bool matches(std::string_view text) const;
  // In RE2's instructions.
  std::size_t size() const;

 private:
  // The commonest pattern, ^[class]{least,most}$, as a table for ASCII text. A call to RE2 costs
  // about as much as parsing the whole record.
  struct Run {
    std::array<bool, 128> allowed{};
    std::size_t least = 0;
    std::size_t most = std::string_view::npos;
  };

  static std::optional<Run> as_run(std::string_view expression);

  std::unique_ptr<re2::RE2> expression_;
  std::optional<Run> run_;
};

}  // namespace redtag::rules
