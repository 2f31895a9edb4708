#pragma once

#include <string>
#include <string_view>

#include "platform/json.hpp"

// Views of the rows that a station and the hub have in common.
namespace redtag {

// A text member, safe for a terminal. Empty if absent.
std::string shown(const Json& text);
// Enough of a hash to name it.
std::string short_key(const Json& hash);
// "2027-01-02 16:04", with a question mark if the clock was not trusted.
std::string shown_time(const Json& row, std::string_view key);
// One indented line for each of the row's `errors`.
std::string shown_errors(const Json& row);

std::string view_entry_line(std::string_view row);
std::string view_entry(std::string_view row);
std::string view_ledger_line(std::string_view row);
std::string view_redrive(std::string_view row);

// People see only a sum of the rows of `redrive --all`.
class RedriveSum {
 public:
  // A view that shows nothing.
  std::string operator()(std::string_view row);
  std::string sentence(bool dry_run) const;

 private:
  std::uint64_t tried_ = 0;
  std::uint64_t passed_ = 0;
};

}  // namespace redtag
