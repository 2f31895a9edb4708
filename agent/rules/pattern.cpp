#include "agent/rules/pattern.hpp"

#include <re2/re2.h>

#include <string>

#include "agent/rules/ecma_regex.hpp"
#include "platform/error.hpp"
#include "platform/text.hpp"

namespace redtag::rules {

Pattern::Pattern(std::string_view ecma) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(2 << 20);
  expression_ = std::make_unique<RE2>(translate_to_re2(ecma), options);
  if (!expression_->ok()) {
    fail(Fault::usage, "{}", printable(shortened(expression_->error(), 80)));
  }
  run_ = as_run(expression_->pattern());
}

Pattern::~Pattern() = default;

std::optional<Pattern::Run> Pattern::as_run(std::string_view expression) {
  static const RE2 shape(R"(\^(\[(?:[^\]\\]|\\.)+\])(?:([*+])|\{(\d+)(,?)(\d*)\})\$)");
  std::string set;
  std::string sign;
  std::string least;
  std::string comma;
  std::string most;
  if (!RE2::FullMatch(expression, shape, &set, &sign, &least, &comma, &most)) return std::nullopt;
  Run run;
  run.least = sign.empty() ? std::stoul(least) : static_cast<std::size_t>(sign == "+");
  if (sign.empty() && comma.empty()) run.most = run.least;
  if (!most.empty()) run.most = std::stoul(most);
  const RE2 member(set);
  for (std::size_t byte = 0; byte < run.allowed.size(); ++byte) {
    run.allowed[byte] = RE2::FullMatch(std::string(1, static_cast<char>(byte)), member);
  }
  return run;
}

bool Pattern::matches(std::string_view text) const {
  if (run_) {
    bool allowed = text.size() >= run_->least && text.size() <= run_->most;
    unsigned bits = 0;
    for (const char c : text) {
      const auto byte = static_cast<unsigned char>(c);
      bits |= byte;
      allowed &= run_->allowed[byte & 0x7FU];
    }
    if (bits < 0x80) return allowed;
  }
  return expression_->Match(text, 0, text.size(), RE2::UNANCHORED, nullptr, 0);
}

std::size_t Pattern::size() const { return static_cast<std::size_t>(expression_->ProgramSize()); }

}  // namespace redtag::rules
