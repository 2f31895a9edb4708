#include "agent/rules/site_list.hpp"

#include "agent/rules/list_format.hpp"
#include "platform/error.hpp"

namespace redtag {
namespace {

std::string_view line_at(std::string_view lines, std::size_t start) {
  return lines.substr(start, lines.find('\n', start) - start);
}

std::string_view before_tab(std::string_view line) { return line.substr(0, line.find('\t')); }

}  // namespace

SiteList::SiteList(std::string_view bytes) {
  if (!bytes.starts_with(rules::kListHeader) || !bytes.ends_with('\n')) {
    fail(Fault::malformed, "not a list file");
  }
  lines_ = bytes.substr(rules::kListHeader.size());
  std::string_view previous;
  for (std::size_t start = 0; start < lines_.size(); start += previous.size() + 1, ++size_) {
    const std::string_view line = line_at(lines_, start);
    if (line <= previous)
      fail(Fault::malformed, "a list file is out of order at line {}", size_ + 2);
    previous = line;
  }
}

// The first line that is not below `wanted`, or an empty one. Both ends stay on the start of a
// line.
std::string_view SiteList::first_line_from(std::string_view wanted) const {
  std::size_t low = 0;
  std::size_t high = lines_.size();
  while (low < high) {
    std::size_t start = low + (high - low) / 2;
    while (start > low && lines_[start - 1] != '\n') --start;
    const std::string_view line = line_at(lines_, start);
    if (line < wanted) {
      low = start + line.size() + 1;
    } else {
      high = start;
    }
  }
  return line_at(lines_, low);
}

bool SiteList::contains(std::string_view value) const {
  if (value.empty() || rules::has_control_character(value)) return false;
  const std::string line = rules::list_line(value);
  return first_line_from(line) == line;
}

bool SiteList::contains_part_number(std::string_view value) const {
  std::string normal;
  rules::append_normal_part_number(normal, value);
  return !normal.empty() && before_tab(first_line_from(normal)) == normal;
}

}  // namespace redtag
