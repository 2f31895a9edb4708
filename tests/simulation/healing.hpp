#pragma once

#include "tests/simulation/world.hpp"

namespace redtag::simulation {

// Ends every fault, and runs until the fleet has nothing more to say. Broken if it never gets
// there. A clone first syncs beside its original; then one of them is switched off or enrolled
// anew.
void heal(World& world);

}  // namespace redtag::simulation
