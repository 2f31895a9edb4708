#include "tests/fuzz/targets/target.hpp"

#include <stdexcept>

#include "agent/rules/document.hpp"
#include "platform/text.hpp"
#include "tests/support/scratch.hpp"

namespace redtag::fuzz {

void promise(bool holds, std::string_view what, std::string_view evidence) {
  if (holds) return;
  throw std::logic_error(
      fmt::format("broken promise: {}: {}", what, printable(shortened(evidence, 2000))));
}

void promise_json(std::string_view text) {
  static Document document;
  const auto fault = document.parse(text);
  promise(!fault || fault->code.starts_with("too_"), "what we write is JSON", text);
}

void promise_json_lines(std::string_view lines) {
  while (!lines.empty()) promise_json(take_line(lines));
}

std::optional<Error> refusal_of(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    promise(*error.what() != '\0', "a refusal says why");
    return error;
  }
}

std::string_view take_section(std::string_view& input) {
  const std::string_view section = input.substr(0, input.find('\f'));
  input.remove_prefix(std::min(section.size() + 1, input.size()));
  return section;
}

std::string replaced(std::string_view text, std::string_view name, std::string_view value) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(name)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(value);
    text.remove_prefix(at + name.size());
  }
  return result.append(text);
}

std::string shipped(const Path& name) {
  return read_file(testing::source_root() / "config" / name, std::size_t{1} << 20U);
}

}  // namespace redtag::fuzz
