#pragma once

#include <optional>
#include <vector>

#include "platform/error.hpp"
#include "platform/files.hpp"

namespace redtag {

// A folder of files that are each named by their SHA-256. They appear whole and never change, so
// reading needs no lock. The folder need not exist.
template <typename Name>
class HashFolder {
 public:
  explicit HashFolder(Path folder) : folder_(std::move(folder)) {}

  const Path& path() const { return folder_; }
  Path path_of(const Name& name) const { return folder_ / name.hex(); }

  bool has(const Name& name) const { return exists(path_of(name)); }
  // Whether it is here and has that hash.
  bool is_sound(const Name& name) const {
    return has(name) && sha256_of_file(path_of(name)) == name.digest;
  }
  // The bytes are not checked.
  std::optional<File> open(const Name& name) const {
    return has(name) ? std::optional(File::for_reading(path_of(name))) : std::nullopt;
  }

  // These two are in no order, and pass over files with other names.
  void each(const auto& visit) const {
    if (!is_directory(folder_)) return;
    for (const Path& file : std::filesystem::directory_iterator(folder_)) {
      if (const auto name = Name::parse(file.filename().native())) visit(*name);
    }
  }
  std::vector<Name> all() const {
    std::vector<Name> names;
    each([&](const Name& name) { names.push_back(name); });
    return names;
  }

  // Moves in `file`, which is on the same file system; on return it is on the disk. Throws
  // Fault::malformed, leaving it where it is, unless it has that hash.
  void adopt(const Name& name, const Path& file) const {
    if (sha256_of_file(file) != name.digest) {
      fail(Fault::malformed, "the file {} does not have that hash", name.hex());
    }
    File::for_reading(file).sync();
    make_folder(folder_, 0775);
    std::filesystem::rename(file, path_of(name));
    sync_folder(folder_);
  }

 private:
  Path folder_;
};

}  // namespace redtag
