#pragma once

#include <optional>

#include "platform/files.hpp"

namespace redtag {

// While it lives, what is made in another user's folder stays usable by that user. Root uses files
// as the owner would, on this thread and those started meanwhile, so a link planted there leads
// nowhere that the owner could not go. Anyone else stops masking the group's permissions.
class AsFolderOwner {
 public:
  explicit AsFolderOwner(const Path& folder);
  AsFolderOwner(const AsFolderOwner&) = delete;
  AsFolderOwner& operator=(const AsFolderOwner&) = delete;
  ~AsFolderOwner();

 private:
  std::optional<mode_t> mask_before_;
  std::optional<uid_t> user_before_;
  std::optional<gid_t> group_before_;
};

}  // namespace redtag
