#pragma once

#include "hub/database/ledger_tables.hpp"

namespace redtag::hub {

// A station's halt window, at one report.
struct RateSample {
  Time at{};
  std::uint64_t records = 0;
  std::uint64_t violations = 0;

  static auto fields(auto& self) { return std::tie(self.at, self.records, self.violations); }
};
using RateSamples = Packed<std::vector<RateSample>>;

// What only the console's pages ask for.
class ConsoleTables : public Tables {
 public:
  using Tables::Tables;

  RateSamples rates(std::string_view station);
  void save_rates(std::string_view station, const RateSamples& samples);

  // Newest first, from below the cursor `before`, whatever their standing. A tail's letter case and
  // hyphens do not matter.
  std::vector<std::uint64_t> lines_of_tail(std::string_view tail, std::uint64_t before,
                                           std::uint64_t limit);
  // With `tail`, only that aircraft's.
  std::vector<std::uint64_t> lines_of_work_order(std::string_view work_order, std::string_view tail,
                                                 std::uint64_t before, std::uint64_t limit);
};

}  // namespace redtag::hub
