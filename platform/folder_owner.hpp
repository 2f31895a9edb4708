#pragma once

#include "platform/files.hpp"

namespace redtag {

// While it lives, root uses files as the owner of a folder would: what it makes is the owner's, and
// a link planted there leads nowhere that the owner could not go. For other users it does nothing.
// It holds for this thread and for the threads started meanwhile.
class AsFolderOwner {
 public:
  explicit AsFolderOwner(const Path& folder);
  AsFolderOwner(const AsFolderOwner&) = delete;
  AsFolderOwner& operator=(const AsFolderOwner&) = delete;
  ~AsFolderOwner();

 private:
  bool acting_ = false;
  uid_t user_before_ = 0;
  gid_t group_before_ = 0;
};

}  // namespace redtag
