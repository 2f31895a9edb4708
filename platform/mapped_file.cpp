#include "platform/mapped_file.hpp"

#include <sys/mman.h>

#include <cerrno>

#include "platform/error.hpp"

namespace redtag {

MappedFile::MappedFile(const Path& path) {
  const File file = File::for_reading(path);
  size_ = static_cast<std::size_t>(file.size());
  if (size_ == 0) return;
  start_ = mmap(nullptr, size_, PROT_READ, MAP_SHARED, file.descriptor(), 0);
  if (start_ == MAP_FAILED) fail_system("cannot map " + path.native(), errno);
}

MappedFile::~MappedFile() {
  if (start_ != nullptr) munmap(start_, size_);
}

}  // namespace redtag
