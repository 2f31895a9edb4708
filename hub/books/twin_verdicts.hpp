#pragma once

#include <map>

#include "hub/database/database.hpp"

namespace redtag::hub {

// A record that was held when its card was copied is judged once in each history that follows.
// Those events are all evidence, but the scanner saw the record only once.
class TwinVerdicts {
 public:
  explicit TwinVerdicts(Database& database) : database_(database) {}

  // What the verdicts on one held record have in common. Empty for a record that never waited.
  static std::string mark_of(const StoredBlock& block, const Scan& scan);
  // Whether the entry has a verdict on the same held record already.
  bool has_twin(std::uint64_t entry, const StoredBlock& block, const Scan& scan);

 private:
  Sequence shared_up_to(Position one, Position other);

  Database& database_;
  // By the ids of two blocks. One resume judges thousands of records in the same two.
  std::map<std::pair<std::uint64_t, std::uint64_t>, Sequence> shared_;
};

}  // namespace redtag::hub
