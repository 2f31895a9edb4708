#include "platform/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "platform/drafts.hpp"
#include "platform/error.hpp"

namespace redtag {
namespace {

constexpr std::size_t kReadChunk = std::size_t{64} * 1024;

// Repeats a system call that a signal cut short, and turns its failure into an Error.
template <typename Call>
auto checked(std::string_view action, std::string_view name, Call call) {
  for (;;) {
    const auto result = call();
    if (result >= 0) return result;
    if (const int cause = errno; cause != EINTR) {
      fail_system(fmt::format("cannot {} {}", action, name), cause);
    }
  }
}

struct stat status_of(const File& file) {
  struct stat status {};
  checked("examine", file.name(), [&] { return fstat(file.descriptor(), &status); });
  return status;
}

File copy_of(int descriptor, const char* name) {
  return {checked("open", name, [&] { return fcntl(descriptor, F_DUPFD_CLOEXEC, 3); }), name};
}

Path folder_of(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

}  // namespace

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::open(const Path& path, int flags, mode_t mode) {
  const auto call = [&] { return ::open(path.c_str(), flags | O_CLOEXEC, mode); };
  return {checked("open", path.native(), call), path};
}

File File::for_reading(const Path& path) { return open(path, O_RDONLY); }
File File::standard_input() { return copy_of(STDIN_FILENO, "standard input"); }
File File::standard_output() { return copy_of(STDOUT_FILENO, "standard output"); }

File File::scratch(const Path& folder) {
  Draft draft = new_draft(folder, 0600, "a file in " + folder.native());
  unlink(draft.path.c_str());
  return std::move(draft.file);
}

std::size_t File::read_some(std::span<char> buffer) const {
  const auto call = [&] { return ::read(descriptor_, buffer.data(), buffer.size()); };
  return static_cast<std::size_t>(checked("read", name_, call));
}

std::string File::read(std::size_t size) const {
  std::string bytes;
  while (bytes.size() < size) {
    const std::size_t filled = bytes.size();
    bytes.resize(filled + std::min(size - filled, kReadChunk));
    const std::size_t got = read_some(std::span(bytes).subspan(filled));
    bytes.resize(filled + got);
    if (got == 0) break;
  }
  return bytes;
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const auto call = [&] { return ::write(descriptor_, bytes.data(), bytes.size()); };
    bytes.remove_prefix(static_cast<std::size_t>(checked("write", name_, call)));
  }
}

void File::seek(std::uint64_t offset) const {
  checked("seek in", name_,
          [&] { return lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET); });
}

void File::sync() const {
  checked("sync", name_, [&] { return fsync(descriptor_); });
}

std::uint64_t File::size() const { return static_cast<std::uint64_t>(status_of(*this).st_size); }

bool File::is_regular() const { return S_ISREG(status_of(*this).st_mode); }

ReplacingFile::ReplacingFile(Path path, mode_t mode) : path_(std::move(path)) {
  Draft draft = new_draft(folder_of(path_), mode, path_);
  draft_ = std::move(draft.path);
  file_ = std::move(draft.file);
}

ReplacingFile::~ReplacingFile() { unlink(draft_.c_str()); }

void ReplacingFile::commit() {
  file_.sync();
  checked("replace", path_.native(), [&] { return rename(draft_.c_str(), path_.c_str()); });
  sync_folder(folder_of(path_));
}

std::string read_file(const Path& path, std::size_t limit) {
  std::string bytes = File::for_reading(path).read(limit + 1);
  if (bytes.size() > limit) {
    fail(Fault::refused, "{} is larger than {}", path.native(), counted(limit, "byte"));
  }
  return bytes;
}

void replace_file(const Path& path, std::string_view bytes, mode_t mode) {
  ReplacingFile replacement(path, mode);
  replacement.file().write(bytes);
  replacement.commit();
}

Digest sha256_of_file(const Path& path) {
  const File file = File::for_reading(path);
  Sha256 hash;
  for (std::string chunk; !(chunk = file.read(kReadChunk)).empty();) hash.add(chunk);
  return hash.finish();
}

Digest copy_and_hash(const File& from, const File& to) {
  Sha256 hash;
  for (std::string chunk; !(chunk = from.read(kReadChunk)).empty(); to.write(chunk))
    hash.add(chunk);
  return hash.finish();
}

void copy_checked(const File& from, const Digest& digest, const Path& destination) {
  if (exists(destination) && !is_regular_file(destination)) {
    fail(Fault::usage, "{} is not a file", destination.native());
  }
  ReplacingFile copy(destination);
  if (copy_and_hash(from, copy.file()) != digest) {
    fail(Fault::damaged, "{} is damaged: it does not have that hash", from.name());
  }
  copy.commit();
}

void make_folder(const Path& path, mode_t mode) {
  std::error_code unreadable;
  if (std::filesystem::is_directory(path, unreadable)) return;
  const Path folder = path.has_filename() ? path : path.parent_path();
  make_folder(folder_of(folder), mode);
  checked("create", folder.native(),
          [&] { return mkdir(folder.c_str(), mode) == 0 || errno == EEXIST ? 0 : -1; });
  if (!std::filesystem::is_directory(folder, unreadable)) {
    fail_system(fmt::format("cannot create {}", folder.native()), ENOTDIR);
  }
  sync_folder(folder_of(folder));
}

void sync_folder(const Path& path) { File::open(path, O_RDONLY | O_DIRECTORY).sync(); }

std::uint64_t free_space(const Path& path) {
  struct statvfs disk {};
  checked("examine", path.native(), [&] { return statvfs(path.c_str(), &disk); });
  return std::uint64_t{disk.f_bavail} * disk.f_frsize;
}

}  // namespace redtag
