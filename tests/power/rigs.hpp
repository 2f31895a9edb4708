#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "tests/power/dice.hpp"

namespace redtag::testing {

// How often each kind of moment came up, which shows what a run has put to the test.
using Coverage = std::map<std::string, std::uint64_t>;

// Each takes one new station, or hub, through so many cuts in a row, checks the disk after each,
// and at last lets it finish its work. They throw BrokenPromise. `program` runs in place of
// `redtag` or `redtag-hub` while the power may be cut.
void cut_station(std::uint64_t cuts, const std::string& program, Dice& dice, Coverage& coverage);
void cut_hub(std::uint64_t cuts, const std::string& program, Dice& dice, Coverage& coverage);

}  // namespace redtag::testing
