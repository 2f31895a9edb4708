#include "agent/hotfolder/shelves.hpp"

#include <fcntl.h>

#include <algorithm>

#include "agent/pages/page_store.hpp"

namespace redtag::hotfolder {
namespace {

// Leaves room for a tag, an extension and a receipt's suffix within a name's 255 bytes.
constexpr std::size_t kMaxStemBytes = 180;
constexpr std::size_t kMaxExtensionBytes = 20;
// Each holds a descriptor or two until they are all synced.
constexpr std::size_t kMaxRecovered = 256;

// Only its writer has the bytes of a record that was too large.
void explain_refusals(Bookmark& file) {
  const std::uint64_t refused = file.totals[Outcome::refused];
  if (refused == 0 || !file.reason.empty()) return;
  file.reason =
      counted(refused, "record") + " over the limit of 1 MiB could not be taken; any others were";
}

std::string tagged(std::string_view shelf, const Path& name, std::string_view tag) {
  return fmt::format("{}{}.{}{}", shelf, shortened(name.stem().native(), kMaxStemBytes), tag,
                     shortened(name.extension().native(), kMaxExtensionBytes));
}

}  // namespace

Bookmark Shelves::new_bookmark(const std::string& name) const {
  return {.name = name, .job = folder_.job.empty() ? Path(name).stem().native() : folder_.job};
}

Bookmark Shelves::bookmark_of(Transaction& store, const std::string& name) const {
  std::optional<Bookmark> bookmark = bookmarks_.load(store, name);
  if (!bookmark && is_shelved(name)) bookmark = read_receipt(folder_.path, name);
  return bookmark ? std::move(*bookmark) : new_bookmark(name);
}

std::string Shelves::free_destination(const Bookmark& file) const {
  if (is_shelved(file.name)) return file.name;
  const std::string_view shelf = file.reason.empty() ? kDone : kRefused;
  std::string plain = std::string(shelf) + file.name;
  const bool taken = has(plain) || has(plain + std::string(kReceipt)) ||
                     has(plain + std::string(kReason)) || image_for(folder_, plain);
  if (!taken && file.name.size() <= kMaxStemBytes) return plain;
  return tagged(shelf, file.name, to_hex(random_bytes(6)));
}

Shelves::Result Shelves::shelve(std::vector<Bookmark> files) const {
  Result result;
  for (Bookmark& file : files) {
    explain_refusals(file);
    file.destination = free_destination(file);
    make_folder((folder_.path / file.destination).parent_path(), 0770);
  }
  station_.write([&](Desk& desk) {
    for (const Bookmark& file : files) bookmarks_.save(desk.store, file);
  });
  std::vector<Bookmark> moved;
  for (Bookmark& file : files) {
    try {
      // One that has changed stays, and is taken again from its bookmark.
      if (stamp_of(folder_.path / file.name) != file.stamp) continue;
      if (!is_shelved(file.name))
        move_without_replacing(folder_.path / file.name, folder_.path / file.destination);
      moved.push_back(std::move(file));
    } catch (const Error& failure) {
      result.problem = failure.what();
    }
  }
  finish(moved, result);
  return result;
}

void Shelves::finish(const std::vector<Bookmark>& moved, Result& result) const {
  if (moved.empty()) return;
  std::vector<File> unsynced;
  for (const Bookmark& file : moved) {
    try {
      if (!is_shelved(file.name)) move_companions(file);
    } catch (const std::exception& failure) {
      result.problem = failure.what();
    }
    write_receipt(file, unsynced);
  }
  sync_together(unsynced);
  for (const std::string_view part : {kDone, kRefused, std::string_view()}) {
    if (is_directory(folder_.path / part)) sync_folder(folder_.path / part);
  }
  station_.write([&](Desk& desk) {
    for (const Bookmark& file : moved) bookmarks_.erase(desk.store, file.name);
  });

  for (const Bookmark& file : moved) {
    ++(file.reason.empty() ? result.done : result.refused);
    if (!file.reason.empty())
      log(LogLevel::warning, "hot_folder.refused",
          fmt::format("{}: {}", (folder_.path / file.destination).native(), file.reason));
    const auto stamp = stamp_of(folder_.path / file.destination);
    if (stamp && !stamp->same_content(file.stamp)) result.changed.push_back(file.destination);
  }
}

void Shelves::move_companions(const Bookmark& file) const {
  // One that has changed belongs to the next file of this name, and one that is shared goes last.
  const auto may_move = [&](const std::optional<Companion>& companion) {
    return companion && stamp_of(folder_.path / companion->name) == companion->stamp &&
           std::ranges::none_of(records_names_for(companion->name), [&](const std::string& other) {
             return other != file.name && has(other);
           });
  };
  const auto move = [&](const Companion& companion, std::string to) {
    const std::string extension = Path(companion.name).extension();
    if (!to.ends_with(extension)) to += extension;
    if (has(to)) to = without_extension(to) + "." + to_hex(random_bytes(4)) + extension;
    move_without_replacing(folder_.path / companion.name, folder_.path / to);
  };
  if (may_move(file.marker)) {
    file.marker->stamp.size == 0 ? void(remove(folder_.path / file.marker->name))
                                 : move(*file.marker, file.destination);
  }
  if (!may_move(file.image)) return;
  const Config& config = station_.config();
  const auto copy = config.keep_all_pages && file.reason.empty()
                        ? PageStore(config.data).open(file.page)
                        : std::nullopt;
  if (copy && copy->size() == file.image->stamp.size &&
      !has_writer(open_plain_file(folder_.path / file.image->name))) {
    remove(folder_.path / file.image->name);
  } else {
    move(*file.image, without_extension(file.destination));
  }
}

// It appears whole, and is on the disk once the caller has synced it.
File Shelves::write_beside(const std::string& name, std::string_view suffix,
                           std::string_view text) const {
  const Path path = folder_.path / (name + std::string(suffix));
  const Path draft = path.parent_path() / ".redtag.tmp";
  remove(draft);
  File file = File::open(draft, O_WRONLY | O_CREAT | O_EXCL, 0664);
  file.write(text);
  rename(draft, path);
  return file;
}

void Shelves::write_receipt(const Bookmark& file, std::vector<File>& unsynced) const {
  if (!file.reason.empty()) {
    unsynced.push_back(write_beside(file.destination, kReason, printable(file.reason) + "\n"));
  } else if (is_shelved(file.name)) {
    remove(folder_.path / (file.destination + std::string(kReason)));
  }
  unsynced.push_back(
      write_beside(file.destination, kReceipt, receipt_of(file, station_.clock().now())));
  set_modified(unsynced.back(), file.stamp.modified);
}

// It is named after its records, so writing it again after a crash makes no second one.
void Shelves::write_lone_receipt(const Bookmark& bookmark) const {
  if (bookmark.totals.records() == 0) return;
  const Digest id =
      sha256({to_bytes(bookmark.place), to_bytes(bookmark.totals), bookmark.page.bytes()});
  make_folder(folder_.path / kDone, 0770);
  write_beside(tagged(kDone, bookmark.name, to_hex({id.data(), 6})), kReceipt,
               receipt_of(bookmark, station_.clock().now()))
      .sync();
  sync_folder(folder_.path / kDone);
}

Shelves::Result Shelves::recover() const {
  // A share that is not mounted has no shelves, and its files are not really gone.
  const bool mounted = has(std::string(kDone)) || has(std::string(kRefused));
  Result result;
  for (bool more = mounted; more;) {
    std::vector<Bookmark> moved;
    std::vector<Bookmark> stayed;
    std::vector<Bookmark> gone;
    station_.read([&](Desk& desk) {
      bookmarks_.each(desk.store, [&](const Bookmark& file) {
        const bool moving = !file.destination.empty();
        if (moved.size() + stayed.size() + gone.size() == kMaxRecovered ||
            (!moving && has(file.name)))
          return;
        std::vector<Bookmark>& not_moved = has(file.name) ? stayed : gone;
        (moving && has(file.destination) ? moved : not_moved)
            .push_back(*bookmarks_.load(desk.store, file.name));
      });
    });
    more = moved.size() + stayed.size() + gone.size() == kMaxRecovered;
    finish(moved, result);
    if (stayed.empty() && gone.empty()) continue;

    for (Bookmark& file : gone) {
      file.reason = "the file was taken away; these records had been taken by then";
      write_lone_receipt(file);
    }
    station_.write([&](Desk& desk) {
      for (const Bookmark& file : gone) bookmarks_.erase(desk.store, file.name);
      for (Bookmark& file : stayed) {
        file.destination.clear();
        bookmarks_.save(desk.store, file);
      }
    });
  }
  return result;
}

}  // namespace redtag::hotfolder
