#pragma once

#include "agent/station/desk.hpp"

namespace redtag {

// Does nothing to a halted station.
void halt(Desk& desk, const Signature& signature);
void halt_if_over_rate(Desk& desk);

// Does nothing to a scanning station. If `halt_id` is given and another halt is in force, throws
// Fault::refused. The held records have their turn afterwards, in judge_held.
void resume(Desk& desk, const Signature& signature, std::string_view halt_id,
            std::uint64_t ignore_rate);

}  // namespace redtag
