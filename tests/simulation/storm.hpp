#pragma once

#include "tests/simulation/world.hpp"

namespace redtag::simulation {

// A minute or two of work and of faults, in random order. Each seed leaves some kinds out and makes
// others common, which reaches corners that an even mix would not.
void run_storm(World& world);

}  // namespace redtag::simulation
