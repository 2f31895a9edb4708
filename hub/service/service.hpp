#pragma once

#include "hub/console/console.hpp"
#include "hub/core/hub.hpp"

namespace redtag::hub {

// Receives, acks, sends commands and serves the console, until SIGINT or SIGTERM.
void run_hub(Hub& hub, const ConsoleOptions& console_options);

}  // namespace redtag::hub
