#pragma once

#include <optional>

#include "platform/files.hpp"
#include "platform/folder_owner.hpp"

namespace redtag {

// One process at a time uses a store: a running agent for all its life, or else a command for one
// step. The kernel lets go of the lock however its holder ends. Root holds it as the folder's
// owner, and so leaves no file that the service cannot open.
class StoreLock {
 public:
  // Waits its turn. Ends up either holding the lock or connected to the agent that does.
  explicit StoreLock(const Path& folder);

  const std::optional<File>& agent() const { return agent_; }

 private:
  AsFolderOwner owner_;
  File folder_;
  std::optional<File> agent_;
};

}  // namespace redtag
