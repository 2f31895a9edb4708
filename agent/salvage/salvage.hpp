#pragma once

#include <functional>
#include <string>

#include "agent/config/config.hpp"

namespace redtag {

using SalvageProgress =
    std::function<void(std::string_view what, std::uint64_t done, std::uint64_t total)>;

// Replaces the store of `config.data` with one made of the blocks that can be read in it, and
// starts a new journal there. The blocks keep their bytes, so the hub knows those that it has.
//
// The damaged file stays in `damaged/`, beside the report that this returns (docs/cli.md). Until
// one rename, the store is as it was. The caller holds the folder's lock.
std::string salvage_store(const Config& config, const Clock& clock, std::string_view by,
                          const SalvageProgress& progress);

}  // namespace redtag
