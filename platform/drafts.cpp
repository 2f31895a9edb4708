#include "platform/drafts.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "platform/error.hpp"

namespace redtag {
namespace {

constexpr std::size_t kDraftIdBytes = 8;
constexpr std::string_view kDraftExtension = ".tmp";

template <typename Listing>
void sweep_drafts(const Path& folder) {
  constexpr auto kOptions = std::filesystem::directory_options::skip_permission_denied;
  std::error_code unreadable;
  for (Listing entry(folder, kOptions, unreadable); entry != Listing();
       entry.increment(unreadable)) {
    const Path& path = entry->path();
    if (!is_draft_name(path.filename().native())) continue;
    const File draft(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), path);
    if (draft && flock(draft.descriptor(), LOCK_EX | LOCK_NB) == 0) unlink(path.c_str());
  }
}

}  // namespace

Draft new_draft(const Path& folder, mode_t mode, const std::string& name) {
  for (;;) {
    Path path = folder / fmt::format(".{}{}", to_hex(random_bytes(kDraftIdBytes)), kDraftExtension);
    File file(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode), name);
    if (!file && errno == EINTR) continue;
    if (const int cause = errno; !file) fail_system("cannot create " + name, cause);
    // Until it is locked it looks abandoned, and may be removed. A share may have no locks at all.
    const bool taken = flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!taken && (access(path.c_str(), F_OK) == 0 || errno != ENOENT))
      return {std::move(path), std::move(file)};
  }
}

bool is_draft_name(std::string_view file_name) {
  return file_name.size() == 1 + 2 * kDraftIdBytes + kDraftExtension.size() &&
         file_name.starts_with('.') && file_name.ends_with(kDraftExtension) &&
         from_hex(file_name.substr(1, 2 * kDraftIdBytes));
}

void remove_abandoned_drafts(const Path& folder) {
  sweep_drafts<std::filesystem::directory_iterator>(folder);
}

void remove_abandoned_drafts_below(const Path& folder) {
  sweep_drafts<std::filesystem::recursive_directory_iterator>(folder);
}

}  // namespace redtag
