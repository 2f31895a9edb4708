#pragma once

#include "tests/simulation/world.hpp"

namespace redtag::simulation {

// Compares what the stations and the hub of a healed World show with what the models say.
void audit(World& world);

}  // namespace redtag::simulation
