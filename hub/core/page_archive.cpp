#include "hub/core/page_archive.hpp"

#include "platform/error.hpp"

namespace redtag::hub {

std::optional<Path> PageArchive::find(const PageHash& hash) const {
  Path path = folder_ / hash.hex();
  return exists(path) ? std::optional(std::move(path)) : std::nullopt;
}

bool PageArchive::is_sound(const PageHash& hash) const {
  const auto image = find(hash);
  if (!image || sha256_of_file(*image) != hash.digest) return false;
  // The hub may have been killed between the move and its sync.
  sync_folder(folder_);
  return true;
}

void PageArchive::copy(const PageHash& hash, const Path& destination) const {
  if (hash.empty()) fail(Fault::not_found, "this record came with no page");
  const auto image = find(hash);
  if (!image) {
    fail(Fault::not_found,
         "the hub has no image of page {}: its station has yet to send it, or had only the hash",
         hash.hex());
  }
  copy_checked(File::for_reading(*image), hash.digest, destination);
}

void PageArchive::add(const PageHash& hash, const Path& image) const {
  make_folder(folder_);
  copy_checked(File::for_reading(image), hash.digest, folder_ / hash.hex());
}

void PageArchive::adopt(const PageHash& hash, const Path& file) const {
  if (sha256_of_file(file) != hash.digest) {
    fail(Fault::malformed, "the image of page {} does not have that hash", hash.hex());
  }
  File::for_reading(file).sync();
  make_folder(folder_);
  std::filesystem::rename(file, folder_ / hash.hex());
  sync_folder(folder_);
}

}  // namespace redtag::hub
