#pragma once

#include <optional>
#include <string_view>

#include "platform/files.hpp"

namespace redtag::testing {

// A new, empty folder that is removed with this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }
  // Returns the new file's path.
  Path write(const Path& name, std::string_view bytes) const;

 private:
  Path path_;
};

// The checkout or, away from it, a folder with the JSON files of config/.
Path source_root();

// A file of the public data sets, which are not part of the project. They are looked for in
// $REDTAG_TEST_DATA, or else beside the checkout. A test that gets nothing skips.
std::optional<Path> outside_data(const Path& name);

}  // namespace redtag::testing
