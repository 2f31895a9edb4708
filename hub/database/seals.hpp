#pragma once

#include "hub/database/sqlite.hpp"

namespace redtag::hub {

// Shows a change that the hub did not make, in the tables that cannot be made again from the
// blocks. A table's seal is the XOR of a keyed hash of each of its rows. Triggers that exist only
// on the hub's own connections keep it up, in the transaction that changes the row. The key lies
// outside the database, so whoever has only that file cannot mend a seal.
class Seals : public Tables {
 public:
  using Tables::Tables;

  // Covers every table but those in `except`.
  void watch(std::string_view key, const std::vector<std::string_view>& except);
  // For a new database, after `watch`.
  void start();
  // The tables whose rows are not what the hub left there.
  std::vector<std::string> broken();

 private:
  struct Table {
    std::string name;
    std::vector<std::string> columns;
  };

  std::string seal_now(const Table& table);

  std::vector<Table> tables_;
};

}  // namespace redtag::hub
