#include "hub/audit/audit_scope.hpp"

#include <cctype>

namespace redtag::hub {
namespace {

constexpr std::size_t kMaxScopeBytes = 1000;

Time end_of_period(std::string_view name, const std::string& text, std::string_view time_of_day) {
  const std::string given(trimmed(text));
  const std::string whole = given.size() == 10 ? given + std::string(time_of_day) : given;
  const auto time = parse_time(whole);
  if (time && format_time(*time) == whole) return *time;
  fail(Fault::usage, "\"{}\" must be a day such as 2027-03-01, or 2027-03-01T12:00:00.000Z", name);
}

// D-AIBL is also written DAIBL.
std::string without_hyphens(std::string_view tail) {
  std::string bare = lower_case(tail);
  std::erase(bare, '-');
  return bare;
}

// Whether `word` stands in `text` with no letter or digit beside it. Any text holds an empty word.
bool holds_word(std::string_view text, std::string_view word) {
  const auto joins = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (std::size_t at = text.find(word); at != std::string_view::npos;
       at = text.find(word, at + 1)) {
    if (word.empty() || (!joins(at - 1) && !joins(at + word.size()))) return true;
  }
  return false;
}

}  // namespace

ScopeTest::ScopeTest(const AuditScope& scope)
    : tail_(lower_case(trimmed(scope.tail))),
      bare_tail_(without_hyphens(tail_)),
      work_order_(lower_case(trimmed(scope.work_order))) {
  if (!names_records() && scope.from.empty() && scope.to.empty()) {
    fail(Fault::usage, "name a tail, a work order or a period");
  }
  for (const std::string& name : {scope.tail, scope.work_order}) {
    if (name.size() <= kMaxScopeBytes && printable(name) == name) continue;
    fail(Fault::usage, "a tail or work order must be one line of text, of at most {}",
         counted(kMaxScopeBytes, "byte"));
  }
  if (!scope.from.empty()) from_ = end_of_period("from", scope.from, "T00:00:00.000Z");
  if (!scope.to.empty()) to_ = end_of_period("to", scope.to, "T23:59:59.999Z");
  if (to_ < from_) fail(Fault::usage, "the period ends before it starts");
}

bool ScopeTest::names(const Line& line, const LedgerFields& fields) {
  static const LedgerFields kUsual;
  if (!line.ledger_key.empty() && fields.key == kUsual.key) return key_matches(line.ledger_key);

  // A bad record may have its tail under any key, or not be JSON at all.
  if (!document_.parse(line.json())) {
    identity_.compute(document_, kUsual);
    if (key_matches(identity_.ledger_key())) return true;
  }
  const std::string text = lower_case(fmt::format("{} {}", line.record.payload, line.json()));
  return holds_word(text, work_order_) && (holds_word(text, tail_) || holds_word(text, bare_tail_));
}

bool ScopeTest::key_matches(std::string_view ledger_key) const {
  const std::size_t colon = ledger_key.rfind(':');
  return (tail_.empty() || without_hyphens(trimmed(ledger_key.substr(colon + 1))) == bare_tail_) &&
         (work_order_.empty() || lower_case(trimmed(ledger_key.substr(0, colon))) == work_order_);
}

}  // namespace redtag::hub
