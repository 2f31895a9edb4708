#pragma once

#include "agent/config/config.hpp"
#include "agent/station/desk.hpp"

namespace redtag {

// The agent calls this in each write that may have changed the rules. A site list that neither the
// rules in force nor the configured ones name is spare, and is freed if it is still spare at the
// next change. So one that was given ahead of its rules, or for a roll-back, outlasts one change,
// and nothing needed is gone if this transaction fails.
void free_spare_lists(Desk& desk, const Config& config);

}  // namespace redtag
