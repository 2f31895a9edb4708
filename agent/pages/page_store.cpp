#include "agent/pages/page_store.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "platform/error.hpp"
#include "platform/folder_owner.hpp"

namespace redtag {
namespace {

constexpr std::string_view kOfferPrefix = "offered-page-";

template <typename Visit>
void each_page_in(const Path& folder, Visit visit) {
  if (!exists(folder)) return;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (const auto hash = PageHash::parse(entry.path().filename().native())) visit(*hash);
  }
}

}  // namespace

PageStore::PageStore(const Path& data)
    : waiting_(data / "pages/waiting"), acked_(data / "pages/acked") {}

void PageStore::keep(const PageHash& hash, const Path& image) const {
  if (open(hash)) return;
  make_folder(waiting_, 0770);
  ReplacingFile copy(waiting_ / hash.hex());
  if (copy_and_hash(File::open(image, O_RDONLY | O_NOFOLLOW | O_NONBLOCK), copy.file()) !=
      hash.digest) {
    fail(Fault::refused, "{} changed while its records were being taken", image.native());
  }
  copy.commit();
}

std::optional<File> PageStore::open(const PageHash& hash) const {
  for (const Path& path : {waiting_ / hash.hex(), acked_ / hash.hex()}) {
    if (exists(path)) return File::for_reading(path);
  }
  return std::nullopt;
}

std::vector<StoredPage> PageStore::waiting(std::size_t limit, const PageHash& after) const {
  std::set<PageHash> first;
  each_page_in(waiting_, [&](const PageHash& hash) {
    if (hash > after) first.insert(hash);
    if (first.size() > limit) first.erase(std::prev(first.end()));
  });
  std::vector<StoredPage> pages;
  pages.reserve(first.size());
  for (const PageHash& hash : first) {
    // One bad file must not hide the others.
    std::error_code unreadable;
    const std::uint64_t bytes = file_size(waiting_ / hash.hex(), unreadable);
    pages.push_back({hash, unreadable ? 0 : bytes});
  }
  return pages;
}

std::uint64_t PageStore::count_waiting() const {
  std::uint64_t count = 0;
  each_page_in(waiting_, [&](const PageHash&) { ++count; });
  return count;
}

std::string PageStore::read(const PageHash& hash, std::uint64_t offset, std::size_t size) const {
  const std::optional<File> image = open(hash);
  if (!image) fail(Fault::not_found, "this station has no image of page {}", hash.hex());
  image->seek(offset);
  return image->read(size);
}

// If a power cut undoes the move, the image is only sent again.
void PageStore::mark_acked(const PageHash& hash) const {
  if (!exists(waiting_ / hash.hex())) return;
  make_folder(acked_, 0770);
  std::filesystem::rename(waiting_ / hash.hex(), acked_ / hash.hex());
}

void PageStore::mark_waiting(const PageHash& hash) const {
  if (!exists(acked_ / hash.hex())) return;
  make_folder(waiting_, 0770);
  std::filesystem::rename(acked_ / hash.hex(), waiting_ / hash.hex());
  sync_folder(waiting_);
}

std::vector<PageHash> PageStore::acked() const {
  std::vector<PageHash> hashes;
  each_page_in(acked_, [&](const PageHash& hash) { hashes.push_back(hash); });
  std::sort(hashes.begin(), hashes.end());
  return hashes;
}

void PageStore::free_acked(const PageHash& hash) const {
  std::filesystem::remove(acked_ / hash.hex());
}

// The agent may be another user; the data folder's own mode keeps strangers out.
OfferedPage::OfferedPage(const Path& data, const Path& image)
    : path_(data / (std::string(kOfferPrefix) + to_hex(random_bytes(8)))) {
  const File original = File::for_reading(image);
  make_folder(data);
  const AsFolderOwner owner(data);
  file_ = File::open(path_, O_WRONLY | O_CREAT | O_EXCL, 0644);
  flock(file_.descriptor(), LOCK_EX);
  try {
    hash_ = {copy_and_hash(original, file_)};
  } catch (const Error&) {
    unlink(path_.c_str());
    throw;
  }
}

OfferedPage::~OfferedPage() { unlink(path_.c_str()); }

Path OfferedPage::named(const Path& data, std::string_view name) {
  if (!name.starts_with(kOfferPrefix) || !from_hex(name.substr(kOfferPrefix.size()))) {
    fail(Fault::usage, "{} is not an offered page", shortened(name, 80));
  }
  return data / name;
}

void OfferedPage::remove_abandoned(const Path& data) {
  for (const auto& entry : std::filesystem::directory_iterator(data)) {
    if (!entry.path().filename().native().starts_with(kOfferPrefix)) continue;
    const File offer(::open(entry.path().c_str(), O_RDONLY | O_CLOEXEC), entry.path());
    // An empty one may not be locked yet.
    if (offer && offer.size() > 0 && flock(offer.descriptor(), LOCK_EX | LOCK_NB) == 0) {
      unlink(entry.path().c_str());
    }
  }
}

}  // namespace redtag
