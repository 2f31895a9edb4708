#pragma once

#include "hub/database/database.hpp"

namespace redtag::hub {

// When and why a line's standing changes.
struct Grounds {
  Time at{};
  Signature signature{};
};

// The fleet's ledger, within one transaction.
class Ledger {
 public:
  explicit Ledger(Database& database);

  // The line that `record` is, under `fields` or any others that have filed a line.
  std::optional<StoredLine> find(std::string_view record, const LedgerFields& fields);

  // Files a scanned record unless it is there. A recalled or superseded line stays as it is.
  void file_scanned(std::string_view record, const LedgerFields& fields, const EventPlace& place,
                    Time at);
  void file(const Correction& correction, const Grounds& grounds);
  // Files `chosen`, and withdraws those lines of `lost` that then rest on nothing.
  void replace(const Correction& lost, const Correction& chosen, const Grounds& grounds);

  void supersede(std::uint64_t line, std::string_view record, const LedgerFields& fields,
                 const EventPlace& place, const Grounds& grounds);
  // Recalls a line, or makes it live again.
  void set_standing(std::uint64_t line, Standing standing, const Grounds& grounds);

 private:
  std::optional<StoredLine> find_under(std::string_view record, const LedgerFields& fields);
  // Returns the line if it was there already; if not, it is now the last.
  std::optional<StoredLine> add_unless_known(std::string_view record, const LedgerFields& fields,
                                             const EventPlace& place, bool scanned);
  void amend(StoredLine line, Standing standing, const Grounds& grounds,
             std::uint64_t replaced_by = 0);

  LedgerTables& tables_;
  std::vector<Packed<LedgerFields>> fields_in_use_;
  std::uint64_t last_cursor_;
  LineIdentity identity_;
};

}  // namespace redtag::hub
