#pragma once

#include "agent/store/store.hpp"

namespace redtag {

// Frees a little of the oldest history that the hub has acked, and moves the anchor. Returns false,
// having changed nothing, when there is nothing worth freeing.
//
// Open entries are written out again at the end of the journal, and the anchor never passes a held
// record. The station forgets the freed lines and closed entries; the hub has them for ever.
bool free_history(Transaction& store, const Moment& now);

}  // namespace redtag
