#include "hub/database/console_tables.hpp"

namespace redtag::hub {
namespace {

// These two must read as they do in the index lines_by_tail.
constexpr unsigned kTailRunBits = 14;
constexpr std::string_view kTailOfLine =
    "upper(replace(substr(ledger_key, length(rtrim(ledger_key, replace(ledger_key, ':', ''))) + 1),"
    " '-', ''))";

}  // namespace

RateSamples ConsoleTables::rates(std::string_view station) {
  return sql_.first<RateSamples>("SELECT samples FROM rates WHERE station = ?", station)
      .value_or(RateSamples{});
}

void ConsoleTables::save_rates(std::string_view station, const RateSamples& samples) {
  sql_.run("REPLACE INTO rates VALUES (?, ?)", station, samples);
}

std::vector<std::uint64_t> ConsoleTables::lines_of_tail(std::string_view tail, std::uint64_t before,
                                                        std::uint64_t limit) {
  static const std::string kQuery = fmt::format(
      "SELECT cursor FROM lines INDEXED BY lines_by_tail WHERE cursor >> {} = ?"
      " AND {} = upper(replace(?, '-', '')) AND cursor < ? ORDER BY cursor DESC LIMIT ?",
      kTailRunBits, kTailOfLine);
  std::vector<std::uint64_t> cursors;
  const Visit<std::uint64_t> keep = [&](std::uint64_t cursor) { cursors.push_back(cursor); };
  for (std::uint64_t run = (before >> kTailRunBits) + 1; run-- > 0 && cursors.size() < limit;) {
    sql_.each(kQuery.c_str(), keep, run, tail, before, limit - cursors.size());
  }
  return cursors;
}

std::vector<std::uint64_t> ConsoleTables::lines_of_work_order(std::string_view work_order,
                                                              std::string_view tail,
                                                              std::uint64_t before,
                                                              std::uint64_t limit) {
  // ';' is the character after ':'.
  static const std::string kQuery = fmt::format(
      "SELECT cursor FROM (SELECT ?1 AS spelt UNION SELECT upper(?1))"
      " CROSS JOIN lines INDEXED BY lines_by_identity"
      " WHERE ledger_key >= spelt || ':' AND ledger_key < spelt || ';'"
      " AND (?2 = '' OR {} = upper(replace(?2, '-', ''))) AND cursor < ?3"
      " ORDER BY cursor DESC LIMIT ?4",
      kTailOfLine);
  return sql_.all<std::uint64_t>(kQuery.c_str(), work_order, tail, before, limit);
}

}  // namespace redtag::hub
