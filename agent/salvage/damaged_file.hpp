#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "agent/protocol/block.hpp"
#include "platform/files.hpp"

namespace redtag {

// A data file as plain bytes, trusting nothing of LMDB's. A sector that the disk cannot read reads
// as zeros.
class DamagedFile {
 public:
  using Progress = std::function<void(std::uint64_t done, std::uint64_t total)>;

  // A file that is missing is empty.
  explicit DamagedFile(const Path& path);

  bool exists() const { return static_cast<bool>(file_); }
  // Fewer bytes only at the end.
  std::string read(std::uint64_t offset, std::size_t size) const;
  // Visits every block that passes its checksum, also those in free pages, which may be freed
  // history, copies, or never committed. Returns the SHA-256 of the file.
  Digest search(const std::function<void(const Block&, std::uint64_t offset)>& visit,
                const Progress& progress) const;

 private:
  // The block's bytes, or none if it is not sound.
  std::string block_at(std::uint64_t offset, std::string_view header) const;

  File file_;
  std::uint64_t size_ = 0;
};

}  // namespace redtag
