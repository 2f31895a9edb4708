#include "platform/shared_folder.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "platform/error.hpp"

namespace redtag {
namespace {

constexpr std::uint64_t kNanosecondsPerSecond = 1'000'000'000;

FileStamp stamp_from(const struct stat& status) {
  using enum FileStamp::Kind;
  const FileStamp::Kind not_file = S_ISDIR(status.st_mode) ? folder : other;
  return {S_ISREG(status.st_mode) ? file : not_file, status.st_ino,
          static_cast<std::uint64_t>(status.st_size),
          static_cast<std::uint64_t>(status.st_mtim.tv_sec) * kNanosecondsPerSecond +
              static_cast<std::uint64_t>(status.st_mtim.tv_nsec)};
}

bool is_on_share(const File& file) {
  struct statfs system {};
  if (fstatfs(file.descriptor(), &system) != 0) return true;
  const auto type = static_cast<std::uint32_t>(system.f_type);
  return type == NFS_SUPER_MAGIC || type == CIFS_SUPER_MAGIC || type == SMB2_SUPER_MAGIC;
}

}  // namespace

std::optional<FileStamp> stamp_of(const Path& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) == 0) return stamp_from(status);
  const int cause = errno;
  if (cause == ENOENT || cause == ENOTDIR || cause == ENAMETOOLONG) return std::nullopt;
  fail_system("cannot examine " + path.native(), cause);
}

FileStamp stamp_of(const File& file) {
  struct stat status {};
  if (fstat(file.descriptor(), &status) != 0) fail_system("cannot examine " + file.name(), errno);
  return stamp_from(status);
}

void set_modified(const File& file, std::uint64_t modified) {
  std::array<timespec, 2> times{};
  times[0].tv_nsec = UTIME_OMIT;
  times[1].tv_sec = static_cast<time_t>(modified / kNanosecondsPerSecond);
  times[1].tv_nsec = static_cast<long>(modified % kNanosecondsPerSecond);
  futimens(file.descriptor(), times.data());
}

File open_plain_file(const Path& path) {
  File file = File::open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
  if (!file.is_regular()) fail(Fault::refused, "{} is not a regular file", path.native());
  return file;
}

// A read lease is refused while the file is open for writing. A share refuses it for other reasons.
bool has_writer(const File& file) {
  // Should a writer come during the lease, the signal that says so must be one that is ignored.
  fcntl(file.descriptor(), F_SETSIG, SIGURG);
  if (fcntl(file.descriptor(), F_SETLEASE, F_RDLCK) != 0)
    return errno == EAGAIN && !is_on_share(file);
  fcntl(file.descriptor(), F_SETLEASE, F_UNLCK);
  return false;
}

void move_without_replacing(const Path& from, const Path& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return;
  // NFS does not know the flag.
  if (errno == EINVAL && !stamp_of(to) && std::rename(from.c_str(), to.c_str()) == 0) return;
  const int cause = errno;
  fail_system(fmt::format("cannot move {} to {}", from.native(), to.native()), cause);
}

// Each fsync waits for the device. syncfs waits once, but for other programs' data too.
void sync_together(const std::vector<File>& files) {
  constexpr std::size_t kFew = 16;
  if (files.size() <= kFew) {
    for (const File& file : files) file.sync();
  } else if (syncfs(files.front().descriptor()) != 0) {
    fail_system("cannot sync " + files.front().name(), errno);
  }
}

FolderWatch::FolderWatch() : events_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC), "inotify") {
  if (!events_) fail_system("cannot watch a folder", errno);
}

void FolderWatch::add(const Path& folder, const std::string& prefix) {
  const int watch =
      inotify_add_watch(descriptor(), folder.c_str(),
                        IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_MOVED_TO | IN_ONLYDIR);
  if (watch >= 0) prefixes_[watch] = prefix;
}

void FolderWatch::read(const OnChange& on_change) {
  std::array<char, 16384> buffer{};
  for (ssize_t size = 0; (size = ::read(descriptor(), buffer.data(), buffer.size())) > 0;) {
    inotify_event event{};
    for (const char* next = buffer.data(); next < buffer.data() + size;
         next += sizeof event + event.len) {
      std::memcpy(&event, next, sizeof event);
      if ((event.mask & IN_IGNORED) != 0) prefixes_.erase(event.wd);
      if (event.len == 0 || !prefixes_.contains(event.wd)) continue;
      const Change change = (event.mask & IN_CLOSE_WRITE) != 0 ? Change::closed : Change::written;
      on_change(prefixes_[event.wd] + (next + sizeof event),
                (event.mask & IN_MOVED_TO) != 0 ? Change::renamed_in : change);
    }
  }
}

}  // namespace redtag
