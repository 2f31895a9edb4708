#pragma once

#include <functional>

#include "agent/config/config.hpp"

namespace redtag {

// Owns the store and serves every door until SIGTERM or SIGINT, and calls `load_config` again on
// SIGHUP. A damaged store does not end it: see Standstill. Throws Fault::refused if another agent
// has the store.
void run_agent(const std::function<Config()>& load_config);

}  // namespace redtag
