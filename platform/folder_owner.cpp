#include "platform/folder_owner.hpp"

#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

namespace redtag {

AsFolderOwner::AsFolderOwner(const Path& folder) {
  struct stat status {};
  if (stat(folder.c_str(), &status) != 0 || status.st_uid == geteuid()) return;
  mask_before_ = umask(S_IRWXO);
  if (geteuid() != 0) return;
  group_before_ = static_cast<gid_t>(setfsgid(status.st_gid));
  user_before_ = static_cast<uid_t>(setfsuid(status.st_uid));
}

AsFolderOwner::~AsFolderOwner() {
  if (user_before_) setfsuid(*user_before_);
  if (group_before_) setfsgid(*group_before_);
  if (mask_before_) umask(*mask_before_);
}

}  // namespace redtag
