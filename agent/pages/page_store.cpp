#include "agent/pages/page_store.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "platform/drafts.hpp"
#include "platform/error.hpp"
#include "platform/folder_owner.hpp"

namespace redtag {

PageStore::PageStore(const Path& data)
    : waiting_(data / "pages/waiting"), acked_(data / "pages/acked") {}

void PageStore::keep(const PageHash& hash, const Path& image) const {
  if (acked_.has(hash)) return;
  // Whoever put it there may have been killed between the move and its sync.
  if (waiting_.has(hash)) return sync_folder(waiting_.path());
  make_folder(waiting_.path(), 0770);
  ReplacingFile copy(waiting_.path_of(hash));
  if (copy_and_hash(File::open(image, O_RDONLY | O_NOFOLLOW | O_NONBLOCK), copy.file()) !=
      hash.digest) {
    fail(Fault::refused, "{} changed while its records were being taken", image.native());
  }
  copy.commit();
}

std::optional<File> PageStore::open(const PageHash& hash) const {
  return waiting_.has(hash) ? waiting_.open(hash) : acked_.open(hash);
}

std::vector<StoredPage> PageStore::waiting(std::size_t limit, const PageHash& after) const {
  std::set<PageHash> first;
  waiting_.each([&](const PageHash& hash) {
    if (hash > after) first.insert(hash);
    if (first.size() > limit) first.erase(std::prev(first.end()));
  });
  std::vector<StoredPage> pages;
  pages.reserve(first.size());
  for (const PageHash& hash : first) {
    // One bad file must not hide the others.
    std::error_code unreadable;
    const std::uint64_t bytes = file_size(waiting_.path_of(hash), unreadable);
    pages.push_back({hash, unreadable ? 0 : bytes});
  }
  return pages;
}

std::uint64_t PageStore::count_waiting() const {
  std::uint64_t count = 0;
  waiting_.each([&](const PageHash&) { ++count; });
  return count;
}

// If a power cut undoes the move, the image is only sent again.
void PageStore::mark_acked(const PageHash& hash) const {
  if (!waiting_.has(hash)) return;
  make_folder(acked_.path(), 0770);
  std::filesystem::rename(waiting_.path_of(hash), acked_.path_of(hash));
}

void PageStore::mark_waiting(const PageHash& hash) const {
  if (!acked_.has(hash)) return;
  make_folder(waiting_.path(), 0770);
  std::filesystem::rename(acked_.path_of(hash), waiting_.path_of(hash));
  sync_folder(waiting_.path());
}

std::vector<PageHash> PageStore::acked() const {
  std::vector<PageHash> hashes = acked_.all();
  std::sort(hashes.begin(), hashes.end());
  return hashes;
}

void PageStore::free_acked(const PageHash& hash) const {
  std::filesystem::remove(acked_.path_of(hash));
}

// The agent may be another user; the data folder's own mode keeps strangers out.
OfferedPage::OfferedPage(const Path& data, const Path& image) {
  const File original = File::for_reading(image);
  make_folder(data);
  const AsFolderOwner owner(data);
  Draft draft = new_draft(data, 0644, "a copy of the image in " + data.native());
  path_ = std::move(draft.path);
  file_ = std::move(draft.file);
  try {
    hash_ = {copy_and_hash(original, file_)};
  } catch (const Error&) {
    unlink(path_.c_str());
    throw;
  }
}

OfferedPage::~OfferedPage() { unlink(path_.c_str()); }

Path OfferedPage::named(const Path& data, std::string_view name) {
  if (!is_draft_name(name)) {
    fail(Fault::usage, "{} is not an offered page", shortened(name, 80));
  }
  return data / name;
}

}  // namespace redtag
