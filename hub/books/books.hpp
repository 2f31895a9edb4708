#pragma once

#include "agent/protocol/block.hpp"
#include "hub/books/quarantine.hpp"

namespace redtag::hub {

// The kinds of event in the hub's own trail that change the books, beyond those that stations have.
constexpr std::string_view kAmendedKind = "amended";
constexpr std::string_view kSettledKind = "settled";

// The ledger, the quarantine and the rule sets, within one transaction. Nothing else writes them,
// and they depend on nothing but the blocks and their order, so `verify` can make them again.
class Books {
 public:
  explicit Books(Database& database)
      : database_(database), ledger_(database), quarantine_(database, ledger_) {}

  // Also shows each event to `observe`. After Fault::malformed, roll back and drop this object.
  void fold(const StoredBlock& stored, const Block& block,
            const std::function<void(const Event&)>& observe = {});

 private:
  void fold(const StoredBlock& stored, const Event& event);
  void fold_note(const EventPlace& place, Time at, const Json& note);

  Database& database_;
  Ledger ledger_;
  Quarantine quarantine_;
  EventReader reader_;
};

// Calls `visit` with a stored block, once its bytes have passed their hash.
void with_block(Database& database, const StoredBlock& stored,
                const std::function<void(const Block&)>& visit);

// Whether the chain leads from `block` to the `end` that its batch signed. The batch may have gone
// on into blocks that the hub had already; `visit` sees those.
bool batch_covers(Database& database, Position end, const StoredBlock& block,
                  const Visit<StoredBlock>& visit = {});

}  // namespace redtag::hub
