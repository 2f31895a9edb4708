#pragma once

#include "hub/cli/office.hpp"

namespace redtag::hub {

// Queues the command `name` for each station of `target`, with the arguments that the command line
// gives. What a station would only refuse is refused here. Returns the commands' ids.
std::vector<std::uint64_t> queue_order(Office& office, const std::string& target,
                                       const std::string& name);

}  // namespace redtag::hub
