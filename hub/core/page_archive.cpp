#include "hub/core/page_archive.hpp"

#include "platform/folder_owner.hpp"

namespace redtag::hub {

void PageArchive::copy(const PageHash& hash, const Path& destination) const {
  if (hash.empty()) fail(Fault::not_found, "this record came with no page");
  const auto image = open(hash);
  if (!image) {
    fail(Fault::not_found,
         "the hub has no image of page {}: its station has yet to send it, or had only the hash",
         hash.hex());
  }
  copy_checked(*image, hash.digest, destination);
}

void PageArchive::add(const PageHash& hash, const Path& image) const {
  const File original = File::for_reading(image);
  const AsFolderOwner owner(path().parent_path());
  make_folder(path());
  copy_checked(original, hash.digest, path_of(hash));
}

}  // namespace redtag::hub
