#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "platform/sha256.hpp"

namespace redtag {

using Path = std::filesystem::path;

// An open descriptor. Every failure is an Error that names the file.
class File {
 public:
  File() = default;
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  static File open(const Path& path, int flags, mode_t mode = 0640);
  static File for_reading(const Path& path);
  static File standard_input();
  static File standard_output();
  // A file in `folder` that has no name, so that nothing of it outlives the process.
  static File scratch(const Path& folder);

  // Returns what is there, at least one byte, or 0 at the end.
  std::size_t read_some(std::span<char> buffer) const;
  // Returns fewer than `size` bytes only at the end.
  std::string read(std::size_t size) const;
  void write(std::string_view bytes) const;
  void seek(std::uint64_t offset) const;
  void sync() const;
  std::uint64_t size() const;
  bool is_regular() const;

  explicit operator bool() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }

 private:
  int descriptor_ = -1;
  std::string name_;
};

// Writes a file that appears whole or not at all, also across a power cut.
class ReplacingFile {
 public:
  explicit ReplacingFile(Path path, mode_t mode = 0640);
  ReplacingFile(const ReplacingFile&) = delete;
  ReplacingFile& operator=(const ReplacingFile&) = delete;
  ~ReplacingFile();

  const File& file() const { return file_; }
  // Until this returns, `path` is as it was.
  void commit();

 private:
  Path path_;
  Path draft_;
  File file_;
};

// The whole file; one over `limit` bytes is Fault::refused.
std::string read_file(const Path& path, std::size_t limit);
void replace_file(const Path& path, std::string_view bytes, mode_t mode = 0640);
Digest sha256_of_file(const Path& path);
// Copies the rest of `from`, and returns the SHA-256 of what it copied.
Digest copy_and_hash(const File& from, const File& to);
// Throws Fault::damaged, leaving `destination` as it was, unless what it copied has that SHA-256.
void copy_checked(const File& from, const Digest& digest, const Path& destination);

// Makes the folder and its missing parents, durably.
void make_folder(const Path& path, mode_t mode = 0750);
// A new or renamed file survives a power cut only after this.
void sync_folder(const Path& path);
std::uint64_t free_space(const Path& path);

}  // namespace redtag
