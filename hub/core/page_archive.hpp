#pragma once

#include <cstdint>
#include <optional>

#include "agent/protocol/ids.hpp"
#include "hub/core/folder.hpp"

namespace redtag::hub {

// The fleet's page images, each in pages/ under its hash. A file appears whole and is never
// removed, so any process may read or copy them without a lock.
class PageArchive {
 public:
  explicit PageArchive(const Folder& folder) : folder_(folder.pages()) {}

  // Nothing if the hub does not have the image. The bytes are not checked.
  std::optional<Path> find(const PageHash& hash) const;
  // Whether it is here and has that hash.
  bool is_sound(const PageHash& hash) const;
  // Throws Fault::not_found, or Fault::damaged and then leaves `destination` as it was.
  void copy(const PageHash& hash, const Path& destination) const;

  // Copies it in; on return it is on the disk. Throws Fault::damaged unless it has that hash.
  void add(const PageHash& hash, const Path& image) const;
  // Moves `file`, which is on the hub's file system, in; on return it is on the disk. Throws
  // Fault::malformed, leaving it where it is, unless it has that hash.
  void adopt(const PageHash& hash, const Path& file) const;

 private:
  Path folder_;
};

}  // namespace redtag::hub
