#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "platform/files.hpp"

// For folders that other programs write to at the same time. Nothing here follows a symbolic link.
namespace redtag {

// Changes whenever the file does.
struct FileStamp {
  enum class Kind { file, folder, other };

  Kind kind{};
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  // Nanoseconds, by the file system's clock, which may not be ours.
  std::uint64_t modified = 0;

  // Shares and FAT number their inodes afresh at each mount.
  bool same_content(const FileStamp& other) const {
    return size == other.size && modified == other.modified;
  }
  bool operator==(const FileStamp&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.kind, self.inode, self.size, self.modified);
  }
};

// Nothing if there is no such name.
std::optional<FileStamp> stamp_of(const Path& path);
FileStamp stamp_of(const File& file);
// Does nothing where that is not allowed.
void set_modified(const File& file, std::uint64_t modified);

// For reading. Throws for anything but a regular file.
File open_plain_file(const Path& path);
// False where the kernel will not say: on a share, or for another user's file.
bool has_writer(const File& file);
// Throws if `to` exists.
void move_without_replacing(const Path& from, const Path& to);

// For files on one file system.
void sync_together(const std::vector<File>& files);

// inotify. It misses changes made on another machine and drops them in a flood, so sweep as well.
class FolderWatch {
 public:
  enum class Change { written, closed, renamed_in };
  using OnChange = std::function<void(const std::string& name, Change)>;

  // Throws if the kernel has no watch to give.
  FolderWatch();

  // The folder's names are reported after `prefix`. A repeat is harmless; so is a missing folder.
  void add(const Path& folder, const std::string& prefix);
  int descriptor() const { return events_.descriptor(); }
  // Never waits.
  void read(const OnChange& on_change);

 private:
  File events_;
  std::map<int, std::string> prefixes_;
};

}  // namespace redtag
