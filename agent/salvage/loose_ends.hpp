#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "agent/station/staging.hpp"

namespace redtag {

// What lost events leave hanging in the events around them. A sighting has the bytes of an entry
// that was lost, and a held record those of a verdict that was. Both are taken up again by events
// that the hub counts once, whether or not it has the lost ones.
class LooseEnds {
 public:
  explicit LooseEnds(const Tally& start)
      : judged_until_(start.held_after), start_(start.sequence) {}

  // For each event and each loss, in order, as the store is rebuilt.
  void see(Transaction& store, const Event& event);
  void see_loss() { after_loss_ = verdicts_in_doubt_ = true; }

  // `judged_until` is the last held record that is known to have had its turn. Fills in how many
  // entries are open and which records wait.
  void tie(Staging& staging, const RuleSet& rules, Sequence judged_until, Salvaged& state);

 private:
  void see_verdict(Sequence held);
  void reopen_entries(Staging& staging);
  std::uint64_t settle_held(Staging& staging, const RuleSet& rules);

  // Held records have their turn in order.
  Sequence judged_until_;
  Sequence start_;
  bool after_loss_ = false;
  bool verdicts_in_doubt_ = false;
  // The held records after the first of a pair, up to the second, have lost their verdicts.
  std::vector<std::pair<Sequence, Sequence>> unjudged_;
};

}  // namespace redtag
