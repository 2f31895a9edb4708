#include "platform/folder_owner.hpp"

#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

namespace redtag {

AsFolderOwner::AsFolderOwner(const Path& folder) {
  struct stat status {};
  if (geteuid() != 0 || stat(folder.c_str(), &status) != 0 || status.st_uid == 0) return;
  group_before_ = static_cast<gid_t>(setfsgid(status.st_gid));
  user_before_ = static_cast<uid_t>(setfsuid(status.st_uid));
  acting_ = true;
}

AsFolderOwner::~AsFolderOwner() {
  if (!acting_) return;
  setfsuid(user_before_);
  setfsgid(group_before_);
}

}  // namespace redtag
