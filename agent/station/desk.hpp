#pragma once

#include "agent/store/store.hpp"

namespace redtag {

// How much of the store's quota, and of its disk, is left.
enum class Room {
  plenty,
  // Past the high-water mark: acked history is freed.
  tight,
  // Intake stops. The reserve above the quota serves every other operation.
  full,
  // Half the reserve is gone as well, so held records wait too.
  exhausted,
};

// All that a decision needs, for the length of one transaction.
struct Desk {
  Transaction& store;
  RuleSet rules;
  Moment now;
  const Path& folder;
  std::uint64_t quota_bytes;
  // Scratch space, lent so that a record costs no allocation.
  Document& document;
  LineIdentity& identity;

  const Tally& tally() const { return store.tally(); }
  void record(EventBody body);
  Room room();

  // As events name them: null for the default.
  const LedgerFields* ledger_fields() const;
  // Judges a record. If it is valid, `line` is ready to file and `identity` is its identity; the
  // line borrows from the judgement and the identity.
  void judge(const Record& record, Judgement& judgement, Line& line);
  // Whether the line just judged is in the ledger, under today's ledger fields or earlier ones.
  bool already_filed();
};

}  // namespace redtag
