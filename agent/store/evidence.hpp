#pragma once

#include "agent/protocol/event.hpp"
#include "platform/error.hpp"

namespace redtag {

// For the event that a stored entry names as the one with its bytes.
inline const Scan& needed_evidence(const Event& event) {
  if (const Scan* scan = evidence_in(event)) return *scan;
  fail(Fault::damaged, "the store is damaged: event {} is not an entry's evidence",
       number_of(event.sequence));
}

}  // namespace redtag
