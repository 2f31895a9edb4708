#pragma once

#include "hub/books/ledger.hpp"
#include "hub/books/queue.hpp"
#include "hub/books/twin_verdicts.hpp"

namespace redtag::hub {

// At most two. Throws Fault::not_found for what is not the start of a key.
std::vector<FleetEntry> entries_starting_with(Database& database, std::string_view prefix);
// By its key or a unique prefix of it.
FleetEntry entry_named(Database& database, std::string_view prefix);

// Whether `lines` are that correction's, whatever their order and spelling.
bool is_same_correction(const Correction& correction, const std::vector<Line>& lines);

// The fleet's quarantine, within one transaction. Its counts do not depend on the order in which
// events come, because a gap may be filled long after what follows it.
class Quarantine {
 public:
  Quarantine(Database& database, Ledger& ledger)
      : tables_(database.quarantine), ledger_(ledger), queue_(database), twins_(database) {}

  // `key` is entry_key_of(event).
  void fold(const StoredBlock& block, const Event& event, const QuarantineKey& key);
  // Makes that correction of the entry the filed one, and sets the others aside.
  void settle(const QuarantineKey& key, std::uint64_t number, const Grounds& grounds);

 private:
  void keep_evidence(const FleetEntry& entry, const StoredBlock& block, const Event& event);
  void keep_correction(const FleetEntry& entry, const StoredBlock& block, const Event& event);
  void fold_holding(FleetEntry& entry, std::vector<Holding>& holdings, const StoredBlock& block,
                    const Event& event, bool twin);
  bool in_conflict(const FleetEntry& entry);

  QuarantineTables& tables_;
  Ledger& ledger_;
  Queue queue_;
  TwinVerdicts twins_;
};

}  // namespace redtag::hub
