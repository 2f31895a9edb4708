#pragma once

#include <string>
#include <tuple>
#include <vector>

namespace redtag {

// Which fields of a valid record make its ledger line. Each is a dotted location; in
// `part_numbers`, `*` stands for every element of an array.
struct LedgerFields {
  // Their values, joined by ':', are the ledger key.
  std::vector<std::string> key{"work_order_id", "aircraft_registration"};
  // Compared without regard to letter case, hyphens and spaces.
  std::vector<std::string> part_numbers{"part_number"};
  // Top-level fields that describe the reading and not the work, so are no part of a line.
  std::vector<std::string> ignored;

  static auto fields(auto& self) { return std::tie(self.key, self.part_numbers, self.ignored); }
  bool operator==(const LedgerFields&) const = default;
};

}  // namespace redtag
