#include "agent/salvage/damaged_file.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "agent/store/lmdb.hpp"

namespace redtag {
namespace {

constexpr std::size_t kSearchChunk = std::size_t{1} << 20U;
constexpr std::size_t kSectorBytes = 4096;

}  // namespace

DamagedFile::DamagedFile(const Path& path) {
  if (!std::filesystem::exists(path)) return;
  file_ = File::for_reading(path);
  size_ = file_.size();
}

std::string DamagedFile::read(std::uint64_t offset, std::size_t size) const {
  std::string bytes(static_cast<std::size_t>(std::min<std::uint64_t>(size, size_ - offset)), '\0');
  for (std::size_t filled = 0; filled < bytes.size();) {
    const std::uint64_t at = offset + filled;
    const ssize_t got =
        pread(file_.descriptor(), &bytes[filled], bytes.size() - filled, static_cast<off_t>(at));
    if (got < 0 && errno != EIO) fail_system("cannot read " + file_.name(), errno);
    filled += got > 0 ? static_cast<std::size_t>(got)
                      : kSectorBytes - static_cast<std::size_t>(at % kSectorBytes);
  }
  return bytes;
}

std::string DamagedFile::block_at(std::uint64_t offset, std::string_view header) const {
  try {
    std::string stored = read(offset, Block::size_from(header) + kChecksumBytes);
    std::string_view rest = stored;
    const Block block = Block::take(rest);
    if (read_big_endian(rest) != row_checksum(key_of(block.last()), block.bytes())) return {};
    stored.resize(block.bytes().size());
    return stored;
  } catch (const Error& error) {
    if (error.fault() != Fault::malformed && error.fault() != Fault::newer) throw;
    return {};
  }
}

Digest DamagedFile::search(const std::function<void(const Block&, std::uint64_t)>& visit,
                           const Progress& progress) const {
  Sha256 whole;
  for (std::uint64_t start = 0; start < size_; start += kSearchChunk) {
    const std::string bytes = read(start, kSearchChunk + Block::kHeaderBytes);
    const std::string_view chunk = bytes;
    whole.add(chunk.substr(0, kSearchChunk));
    for (std::size_t at = 0; (at = chunk.find(Block::kMagic, at)) < kSearchChunk; ++at) {
      const std::string found = block_at(start + at, chunk.substr(at));
      std::string_view rest = found;
      if (!found.empty()) visit(Block::take(rest), start + at);
    }
    progress(start, size_);
  }
  return whole.finish();
}

}  // namespace redtag
