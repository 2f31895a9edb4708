#pragma once

#include "agent/protocol/messages.hpp"
#include "agent/station/desk.hpp"

namespace redtag {

// Where the hub's copy of this journal ends, given `known` and an ack whose signature was checked.
// An ack for another chain, such as a clone's, proves nothing about ours.
Position position_after(Desk& desk, const Position& known, const Ack& ack);

// If the hub has seen two histories under our journal's id, goes on under a new one.
void heed_fork(Desk& desk, const Ack& ack);

}  // namespace redtag
