#pragma once

#include <functional>
#include <optional>
#include <string>

#include "agent/hotfolder/names.hpp"
#include "agent/station/intake.hpp"

namespace redtag::hotfolder {

// A place in a file, as the records before it. Unlike an offset or an inode, this tells a file that
// has grown from another of the same name, in every format and on any file system.
struct Place {
  std::uint64_t records = 0;
  std::uint64_t digest = 0;
  std::uint64_t digest_before_last = 0;

  void pass(const Record& record);
  static auto fields(auto& self) {
    return std::tie(self.records, self.digest, self.digest_before_last);
  }
};

// What has been taken of one file. It is committed with the records, and ends as the receipt.
struct Bookmark {
  std::string name{};
  std::string job{};
  PageHash page{};
  Place place{};
  Totals totals{};
  // The file and its companions as they were last read.
  FileStamp stamp{};
  std::optional<Companion> image{};
  std::optional<Companion> marker{};
  // Why not all of it could be taken.
  std::string reason{};
  // Set only from when the file is about to move until that is safe on the disk.
  std::string destination{};
  // The verdicts of the first records that failed, as JSON Lines. They are stored apart.
  std::string failures{};

  void add_failures(std::string_view rows);
  bool failures_full() const;

  static auto fields(auto& self) {
    return std::tie(self.name, self.job, self.page, self.place, self.totals, self.stamp, self.image,
                    self.marker, self.reason, self.destination);
  }
};

// One hot folder's bookmarks, among the store's notes.
class Bookmarks {
 public:
  explicit Bookmarks(const Path& folder);

  std::optional<Bookmark> load(Transaction& store, const std::string& name) const;
  void save(Transaction& store, const Bookmark& bookmark) const;
  void erase(Transaction& store, const std::string& name) const;
  // They come without their failures.
  void each(Transaction& store, const std::function<void(const Bookmark&)>& visit) const;

 private:
  std::string note_name(const std::string& name) const;

  std::string prefix_;
};

std::string receipt_of(const Bookmark& bookmark, Time now);
// The bookmark of a shelved file. Nothing if it has no receipt that we wrote.
std::optional<Bookmark> read_receipt(const Path& folder, const std::string& name);

}  // namespace redtag::hotfolder
