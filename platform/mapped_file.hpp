#pragma once

#include <string_view>

#include "platform/files.hpp"

namespace redtag {

// A file's bytes, read only as they are touched. The file must not shrink meanwhile.
class MappedFile {
 public:
  explicit MappedFile(const Path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }

 private:
  void* start_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace redtag
