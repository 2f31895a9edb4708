#include "agent/rules/candidates.hpp"

#include <array>
#include <set>

#include "agent/rules/coercion.hpp"
#include "agent/rules/walk.hpp"

namespace redtag {
namespace {

constexpr std::size_t kCandidatesPerValue = 5;
constexpr std::size_t kLongestMisread = 40;
constexpr std::size_t kLongestRecord = std::size_t{64} << 10U;
// For a whole record. Each trial judges it once.
constexpr std::size_t kMaxTrials = 4'000;
constexpr std::size_t kMaxTrialBytes = std::size_t{8} << 20U;

using Guesses = std::vector<std::string>;

// What OCR printed, and then what it may have been looking at.
constexpr std::array<std::string_view, 24> kLookAlikes{
    "O09", "o0", "Q0",  "D0", "@0",  "0O", "I1", "l1I", "|1I", "1I", "Z2", "2Z",
    "A4",  "4A", "S59", "s5", "$S5", "5S", "G6", "6G",  "T7",  "7T", "B8", "8B"};

Guesses tidied(const std::string& text) {
  constexpr std::string_view kSpecks = " \t\r\n.,:;'\"`_-";
  const std::size_t first = text.find_first_not_of(kSpecks);
  if (first == std::string::npos) return {};
  const std::string bare = text.substr(first, text.find_last_not_of(kSpecks) + 1 - first);
  std::string joined = rules::upper_case(bare);
  std::erase(joined, ' ');
  if (joined.ends_with(".0")) joined.resize(joined.size() - 2);
  return {text, bare, rules::upper_case(bare), joined};
}

Guesses one_look_alike_from(const std::string& text, std::size_t start) {
  Guesses guesses;
  for (std::size_t at = start; at < text.size(); ++at) {
    for (const std::string_view alike : kLookAlikes) {
      if (alike.front() != text[at]) continue;
      for (const char meant : alike.substr(1)) guesses.emplace_back(text)[at] = meant;
    }
  }
  return guesses;
}

Guesses one_look_alike(const std::string& text) { return one_look_alike_from(text, 0); }

Guesses two_look_alikes(const std::string& text) {
  Guesses guesses;
  for (const std::string& once : one_look_alike(text)) {
    const auto changed = std::ranges::mismatch(text, once).in1 - text.begin();
    const Guesses twice = one_look_alike_from(once, static_cast<std::size_t>(changed) + 1);
    guesses.insert(guesses.end(), twice.begin(), twice.end());
  }
  return guesses;
}

Guesses one_dropped(const std::string& text) {
  Guesses guesses;
  for (std::size_t at = text.size(); at-- > 0;) guesses.emplace_back(text).erase(at, 1);
  return guesses;
}

Guesses one_changed(const std::string& text) {
  Guesses guesses;
  for (std::size_t at = 0; at < text.size(); ++at) {
    for (const char meant : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
      guesses.emplace_back(text)[at] = meant;
    }
  }
  return guesses;
}

// One value that breaks the rules.
struct Misread {
  std::string location;
  // Its bytes in the record, and what they say.
  std::string_view token;
  std::string text;
  bool is_text = false;
  bool wrong_type = false;
  bool unlisted = false;
};

// Low confidence says nothing about which value is right.
std::vector<Violation> broken_rules(Judgement judgement) {
  std::erase_if(judgement.violations, [](const auto& each) { return each.code == kLowConfidence; });
  return std::move(judgement.violations);
}

std::vector<Misread> misreads_in(std::string_view record,
                                 const std::vector<Violation>& violations) {
  std::vector<Misread> misreads;
  Document document;
  if (violations.empty() || document.parse(record)) return misreads;
  const auto visit = [&](const rules::Location& at, rules::Value value, std::string_view token) {
    if (!(value.is_string() || value.is_number()) || misreads.size() == kMaxViolations) return;
    const std::string location = at.dotted();
    std::set<std::string_view> codes;
    for (const Violation& violation : violations) {
      if (violation.location == location) codes.insert(violation.code);
    }
    // No other value mends a repeated key, and UNKN0WN is no better than UNKNOWN.
    if (codes.empty() || codes.contains("not") || codes.contains("repeated_key")) return;
    const std::string_view text = value.is_string() ? rules::text_of(value) : token;
    if (text.size() > kLongestMisread) return;
    misreads.push_back({location, token, std::string(text), value.is_string(),
                        codes.contains("type"), codes.contains(kNotListed)});
  };
  rules::for_each_value(document.root(), record, visit);
  return misreads;
}

// Puts guesses into the record and judges it.
class Trials {
 public:
  Trials(const RuleSet& rules, std::string_view record, const std::vector<Violation>& violations)
      : rules_(rules),
        record_(record),
        violations_(violations),
        left_(std::min(kMaxTrials, kMaxTrialBytes / (record.size() + 1))) {}

  // From the simplest kind of misreading that explains it. Changing any character is worth trying
  // only against a list: a grammar lets too many through.
  Guesses likeliest(const Misread& misread) {
    for (const auto guesser : {tidied, one_look_alike, two_look_alikes, one_dropped, one_changed}) {
      if (guesser == one_changed && !misread.unlisted) break;
      Guesses found;
      for (const std::string& guess : guesser(misread.text)) {
        const auto token = passing_token(misread, guess);
        if (token && std::ranges::count(found, *token) == 0) found.push_back(*token);
        if (found.size() == (guesser == tidied ? 1 : kCandidatesPerValue)) break;
      }
      if (!found.empty()) return found;
    }
    return {};
  }

 private:
  std::optional<std::string> passing_token(const Misread& misread, const std::string& guess) {
    if (guess.empty() || !is_utf8(guess)) return std::nullopt;
    if (misread.is_text || misread.wrong_type) {
      if (std::string text = rules::string_token(guess); mends(misread, text)) return text;
    }
    if (!misread.is_text || misread.wrong_type) {
      if (auto number = rules::number_token(guess); number && mends(misread, *number))
        return number;
    }
    return std::nullopt;
  }

  bool mends(const Misread& misread, std::string_view token) {
    if (left_ == 0) return false;
    --left_;
    std::string trial(record_);
    trial.replace(static_cast<std::size_t>(misread.token.data() - record_.data()),
                  misread.token.size(), token);
    Judgement judgement = rules_.judge(trial, document_);
    if (!judgement.skipped.empty()) return false;
    return std::ranges::all_of(broken_rules(std::move(judgement)), [&](const Violation& left) {
      return left.location != misread.location && std::ranges::count(violations_, left) > 0;
    });
  }

  const RuleSet& rules_;
  std::string_view record_;
  const std::vector<Violation>& violations_;
  Document document_;
  std::size_t left_;
};

}  // namespace

std::vector<Candidate> candidates(const RuleSet& rules, std::string_view record) {
  if (record.size() > kLongestRecord) return {};
  Document document;
  const std::vector<Violation> violations = broken_rules(rules.judge(record, document));
  Trials trials(rules, record, violations);
  std::vector<Candidate> all;
  for (const Misread& misread : misreads_in(record, violations)) {
    for (std::string& value : trials.likeliest(misread)) {
      all.push_back({misread.location, std::move(value)});
    }
  }
  return all;
}

}  // namespace redtag
