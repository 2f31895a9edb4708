#pragma once

#include "hub/database/quarantine_tables.hpp"

namespace redtag::hub {

// An entry that waits for a person, with just what a search needs. The rows are narrow and stand
// oldest first, so that one pass answers any mix of filters and filing an entry dirties one page.
struct QueueRow {
  Time since{};
  std::uint64_t entry = 0;
  std::string state{};
  // Whether the record names its tail and work order. Where it does not, its text stands in.
  bool legible = false;
  std::string tail{};
  std::string work_order{};
  // Each between line ends, so that a whole one can be searched for.
  std::string stations{};
  std::string causes{};

  static auto fields(auto& self) {
    return std::tie(self.since, self.entry, self.state, self.legible, self.tail, self.work_order,
                    self.stations, self.causes);
  }
};

// Text that each of those columns must hold. Empty matches all.
struct QueueMatch {
  std::string state{};
  bool illegible_only = false;
  std::string tail{};
  std::string work_order{};
  std::string station{};
  std::string field{};
  std::string cause{};

  static auto fields(auto& self) {
    return std::tie(self.state, self.illegible_only, self.tail, self.work_order, self.station,
                    self.field, self.cause);
  }
};

struct QueuePlace {
  Time since{};
  std::uint64_t entry = 0;

  static auto fields(auto& self) { return std::tie(self.since, self.entry); }
};

class QueueTables : public Tables {
 public:
  using Tables::Tables;

  void save(const QueueRow& row);
  void remove(std::uint64_t entry);

  // These go oldest first.
  void each_causes(const QueueMatch& match, const Visit<std::pair<Time, std::string_view>>& visit);
  std::vector<QueuePlace> after(const QueueMatch& match, const std::optional<QueuePlace>& place,
                                std::uint64_t limit);
  std::uint64_t count_illegible();
};

}  // namespace redtag::hub
