#pragma once

#include <functional>
#include <optional>

#include "agent/config/config.hpp"
#include "agent/protocol/export_file.hpp"

namespace redtag {

struct Restored {
  // The end of the file's history, before the new journal began.
  Anchor reached;
  std::string journal;
  // The rule set that was in force, if neither the file nor the configuration has it. The station
  // is then halted, so that nothing is judged by other rules until a person agrees.
  std::optional<RulesHash> lost_rules;
};

// Makes the store of `config.data` from an export, and starts a new journal that names the exported
// one as its parent. The store appears whole and verified, or not at all. The caller holds the
// folder's lock. Throws Fault::refused if there is a store already.
Restored restore_store(const Config& config, const Clock& clock, ExportReader& reader,
                       const std::function<void(Sequence reached)>& on_progress);

}  // namespace redtag
