#pragma once

#include <csignal>
#include <map>
#include <random>
#include <set>

#include "tests/cli/expectations.hpp"
#include "tests/support/fleet.hpp"

namespace redtag::testing {

inline constexpr std::string_view kLenient = R"("halt": {"threshold": 1},)";

// Valid records that compress little, so that a few thousand make a real backlog.
inline std::string dense_cards(std::uint64_t first, std::uint64_t count) {
  std::string lines;
  for (std::uint64_t order = first; order < first + count; ++order) {
    lines += card(order, 24, to_hex({sha256({std::to_string(order)}).data(), 16})) + '\n';
  }
  return lines;
}

inline void feed(const StationProgram& station, std::string_view lines, int status = 0) {
  station.rows({"submit", "--quiet", "-"}, lines, status);
}

inline bool link_says(const StationProgram& station, std::string_view words) {
  return eventually(
      [&] { return mentions(station.row({"status"})["link"]["problem"].text_or(), words); });
}

// The hub's entries, seen-counts and ledger are exactly those of the stations together.
inline void expect_hub_equals(const Fleet& fleet,
                              const std::vector<const StationProgram*>& stations) {
  std::map<std::string, std::uint64_t> seen;
  std::set<std::string> lines;
  for (const StationProgram* station : stations) {
    for (const Json& entry : station->rows({"list", "--state", "all"})) {
      seen[entry["quarantine_key"].text()] += entry["seen_count"].number();
    }
    for (const Json& line : station->rows({"ledger"})) lines.insert(line["record"].print());
  }
  std::map<std::string, std::uint64_t> hub_seen;
  for (const Json& entry : fleet.rows({"list", "--state", "all"})) {
    hub_seen[entry["quarantine_key"].text()] = entry["seen_count"].number();
  }
  std::multiset<std::string> hub_lines;
  for (const Json& line : fleet.rows({"ledger"})) hub_lines.insert(line["record"].print());
  EXPECT_EQ(hub_seen, seen);
  EXPECT_EQ(hub_lines.size(), lines.size());
  EXPECT_TRUE(std::ranges::equal(hub_lines, lines));
  EXPECT_TRUE(ends_with(fleet.run({"verify"}), 0, ""));
}

}  // namespace redtag::testing
