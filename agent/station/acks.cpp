#include "agent/station/acks.hpp"

#include "agent/station/station.hpp"

namespace redtag {

Position position_after(Desk& desk, const Position& known, const Ack& ack) {
  if (!ack.rewind && ack.held.sequence <= known.sequence) return known;
  if (desk.store.journal().passes_through(ack.held)) return ack.held;
  return ack.rewind ? desk.store.anchor().position() : known;
}

void heed_fork(Desk& desk, const Ack& ack) {
  if (ack.forked != desk.tally().journal) return;
  start_journal(desk, "the hub saw another history of this journal: a clone, or a restored image");
}

}  // namespace redtag
