#pragma once

#include <string>
#include <vector>

#include "agent/hotfolder/bookmark.hpp"
#include "agent/station/station.hpp"

namespace redtag::hotfolder {

// done/ and refused/. A file's destination is committed before it moves, and its bookmark is erased
// only once the move and the receipt are on the disk, so `recover` can finish what a crash cut off.
class Shelves {
 public:
  struct Result {
    std::uint64_t done = 0;
    std::uint64_t refused = 0;
    // Shelved files that have changed since they were read.
    std::vector<std::string> changed{};
    // Why a file stayed where it was, if one did.
    std::string problem{};
  };

  Shelves(const HotFolderConfig& folder, Station& station)
      : folder_(folder), station_(station), bookmarks_(folder.path) {}

  const Bookmarks& bookmarks() const { return bookmarks_; }
  Bookmark new_bookmark(const std::string& name) const;
  // From the store, or from the receipt of a shelved file, or else new.
  Bookmark bookmark_of(Transaction& store, const std::string& name) const;

  // For files whose records are all committed.
  Result shelve(std::vector<Bookmark> files) const;
  Result recover() const;
  // For records whose file is no longer there.
  void write_lone_receipt(const Bookmark& bookmark) const;

 private:
  bool has(const std::string& name) const { return stamp_of(folder_.path / name).has_value(); }
  std::string free_destination(const Bookmark& file) const;
  void move_companions(const Bookmark& file) const;
  File write_beside(const std::string& name, std::string_view suffix, std::string_view text) const;
  void write_receipt(const Bookmark& file, std::vector<File>& unsynced) const;
  void finish(const std::vector<Bookmark>& moved, Result& result) const;

  const HotFolderConfig& folder_;
  Station& station_;
  Bookmarks bookmarks_;
};

}  // namespace redtag::hotfolder
