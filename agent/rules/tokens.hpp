#pragma once

#include <algorithm>
#include <string_view>

namespace redtag::rules {

// Cuts JSON text into brackets, strings and bare words as they were written, which the parsed
// document no longer knows. It checks nothing.
class Tokens {
 public:
  explicit Tokens(std::string_view json) : rest_(json) {}

  // Empty at the end.
  std::string_view next() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n,:"), rest_.size()));
    const std::string_view token = rest_.substr(0, rest_.empty() ? 0 : length());
    rest_.remove_prefix(token.size());
    return token;
  }

 private:
  std::size_t length() const {
    if (rest_.front() != '"') {
      return std::max<std::size_t>(1, rest_.find_first_of(" \t\r\n,:\"[]{}"));
    }
    std::size_t end = 1;
    while (end < rest_.size() && rest_[end] != '"') end += rest_[end] == '\\' ? 2U : 1U;
    return end + 1;
  }

  std::string_view rest_;
};

}  // namespace redtag::rules
