#pragma once

#include "agent/protocol/ids.hpp"
#include "hub/core/folder.hpp"
#include "platform/hash_folder.hpp"

namespace redtag::hub {

// The fleet's page images. None is ever removed.
class PageArchive : public HashFolder<PageHash> {
 public:
  explicit PageArchive(const Folder& folder) : HashFolder(folder.pages()) {}

  // Throws Fault::not_found, or Fault::damaged and then leaves `destination` as it was.
  void copy(const PageHash& hash, const Path& destination) const;
  // Copies it in; on return it is on the disk. Throws Fault::damaged unless it has that hash.
  void add(const PageHash& hash, const Path& image) const;
};

}  // namespace redtag::hub
