#include "agent/protocol/window.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "platform/text.hpp"

namespace redtag {
namespace {

// The window is stored with every commit, so what it keeps of a record is bounded. The marks that
// keep their causes are the newest, which are the ones that a halt describes.
constexpr std::size_t kCausesPerMark = 8;
constexpr std::size_t kMarksWithCauses = 250;

}  // namespace

Strike strike_for(std::span<const Violation> violations) {
  const auto doubt = [](const Violation& violation) { return violation.code == "low_confidence"; };
  const bool only_doubts = !violations.empty() && std::ranges::all_of(violations, doubt);
  return only_doubts ? Strike::low_confidence : Strike::violation;
}

bool Window::add(const Policy& policy, std::span<const Violation> violations,
                 std::span<const std::string> coerced) {
  ++position_;
  ++records_;
  trim(policy);
  if (violations.empty() && coerced.empty()) return false;

  std::vector<std::string> causes;
  for (const Violation& violation : violations) causes.push_back(located_cause(violation));
  for (const std::string& location : coerced) causes.push_back(location + ": coerced");
  causes.resize(std::min(causes.size(), kCausesPerMark));
  strike(violations.empty() ? Strike::coercion : strike_for(violations), std::move(causes));
  return true;
}

void Window::strike(Strike kind, std::vector<std::string> causes) {
  std::ranges::sort(causes);
  causes.erase(std::unique(causes.begin(), causes.end()), causes.end());

  auto& marks = kind == Strike::violation        ? violations_
                : kind == Strike::low_confidence ? low_confidence_
                                                 : coercions_;
  Mark& mark = marks.emplace_back(Mark{position_, {}});
  for (std::string& cause : causes) {
    std::ranges::replace(cause, '\n', ' ');
    mark.causes.append(cause).push_back('\n');
  }
  if (marks.size() > kMarksWithCauses) {
    std::string().swap(marks[marks.size() - 1 - kMarksWithCauses].causes);
  }
}

void Window::trim(const Policy& policy) {
  records_ = std::min(records_, policy.window);
  for (auto* marks : {&violations_, &low_confidence_, &coercions_}) {
    while (!marks->empty() && marks->front().position <= position_ - records_) marks->pop_front();
  }
}

const std::deque<Window::Mark>& Window::marks_of(Strike kind) const {
  if (kind == Strike::violation) return violations_;
  return kind == Strike::low_confidence ? low_confidence_ : coercions_;
}

std::optional<std::string> Window::halt_cause(const Policy& policy) const {
  for (const auto& [kind, rate] :
       {std::pair{Strike::violation, policy.threshold},
        std::pair{Strike::low_confidence, policy.low_confidence_threshold},
        std::pair{Strike::coercion, policy.coercion_threshold}}) {
    if (strikes(kind) > rate.allowed_in(policy.window)) return describe(kind);
  }
  return std::nullopt;
}

std::string Window::describe(Strike kind) const {
  const std::deque<Mark>& marks = marks_of(kind);
  std::map<std::string_view, std::uint64_t> counts;
  for (const Mark& mark : marks) {
    for (std::string_view causes = mark.causes; !causes.empty();) ++counts[take_line(causes)];
  }
  if (counts.empty()) counts.emplace("violations", marks.size());
  const auto& [cause, count] = *std::ranges::max_element(
      counts, [](const auto& left, const auto& right) { return left.second < right.second; });

  std::string text =
      fmt::format("{}, in {}{} of the last {} records", cause,
                  marks.size() > kMarksWithCauses ? "at least " : "", count, records_);
  if (count < marks.size()) text += fmt::format(" ({} with any cause)", marks.size());
  return text;
}

}  // namespace redtag
