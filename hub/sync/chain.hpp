#pragma once

#include <span>

#include "agent/protocol/messages.hpp"
#include "hub/core/hub.hpp"

// History is known by chain hash. A block is kept once, whoever sends it and however often, and is
// folded once, as soon as the block before it has been.
namespace redtag::hub {

// Call it inside a transaction, and send the ack only after the commit. `token` is the signed head
// of `batch`. Throws Fault::malformed for events that cannot be read.
Ack keep_batch(Hub& hub, const std::string& station, const Batch& batch, std::string_view token,
               std::span<const HashedBlock> blocks);

// An ack of `position` if the hub holds it; otherwise one that asks for what follows the hub's tip.
Ack ack_for(Database& database, std::string_view origin, std::string_view journal,
            const Position& position);

// Events that a station had freed before the hub got them.
struct Gap {
  Sequence first{};
  Sequence last{};
};
Gap gap_before(Database& database, const StoredBlock& block);
// The end of a gap that this station may be able to fill, as a clone or an older image of the one
// that freed it can. Only the station can tell, so it is asked about each such gap in turn.
std::optional<Position> gap_to_offer(Database& database, const Status& status);

}  // namespace redtag::hub
