#include "hub/oversight/backup.hpp"

#include <fcntl.h>

#include "hub/oversight/verify.hpp"

namespace redtag::hub {
namespace {

namespace fs = std::filesystem;

// Dotted names are files that are still being written.
bool is_backed_up(const Folder& folder, const Path& path) {
  return !path.string().starts_with(folder.database().string()) && path != folder.run_lock() &&
         path != folder.incoming() && path != folder.verify_failure() &&
         !path.filename().string().starts_with('.');
}

void copy_folder(const Folder& folder, const Path& from, const Path& to) {
  for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
    if (!is_backed_up(folder, entry.path()) || entry.path().filename() == "lost+found") continue;
    const Path copy = to / entry.path().filename();
    const auto mode = static_cast<mode_t>(entry.status().permissions());
    if (entry.is_directory()) {
      make_folder(copy, mode);
      copy_folder(folder, entry.path(), copy);
    } else if (entry.is_regular_file()) {
      const File out = File::open(copy, O_WRONLY | O_CREAT | O_EXCL, mode);
      copy_and_hash(File::for_reading(entry.path()), out);
      out.sync();
    }
  }
  sync_folder(to);
}

Path new_folder_outside(const Folder& folder, const Path& target) {
  Path path = fs::weakly_canonical(fs::absolute(target));
  if (!path.has_filename()) path = path.parent_path();
  if (fs::exists(path) && !(fs::is_directory(path) && fs::is_empty(path))) {
    fail(Fault::refused, "{} is in the way; name a new folder", target.string());
  }
  if (*path.lexically_relative(fs::canonical(folder.root)).begin() != "..") {
    fail(Fault::usage, "a backup cannot lie inside the hub's own folder");
  }
  return path;
}

}  // namespace

void back_up(Hub& hub, const Path& target, const Rows& rows) {
  const Path path = new_folder_outside(hub.folder, target);
  const Folder draft{path.string() + ".unfinished-" + to_hex(random_bytes(4))};
  make_folder(draft.root, 0700);
  try {
    // The database first: keys and pages are only added, so the copy has all that it refers to.
    hub.database.copy_to(draft.database());
    copy_folder(hub.folder, hub.folder.root, draft.root);
    fs::rename(draft.root, path);
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(draft.root, ignored);
    throw;
  }
  sync_folder(path.parent_path());

  Hub copy(path, hub.clock);
  in_context(fmt::format("{} is written, but does not verify", target.string()),
             [&] { remembering_failure(hub.folder, [&] { verify(copy, rows); }); });
}

}  // namespace redtag::hub
