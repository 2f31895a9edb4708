#pragma once

#include <optional>
#include <string_view>

#include "agent/rules/site_list.hpp"
#include "platform/files.hpp"

namespace redtag {

// Site lists by hash, in <data>/lists. A list is mapped, and read only once a record is judged by
// it. Files appear whole and never change, so this needs no lock.
class ListStore final : public SiteLists {
 public:
  explicit ListStore(const Path& data) : folder_(data / "lists") {}

  bool has(const ListHash& hash) const;
  // Whether it is here and has that hash.
  bool is_sound(const ListHash& hash) const;
  std::optional<File> open(const ListHash& hash) const;
  std::optional<Held> find(const ListHash& hash) const override;

  // `bytes` are a list file. Throws Fault::malformed if they are not.
  ListHash add(std::string_view bytes) const;
  // For a list that came in pieces. `file` is on the data folder's file system, and is moved.
  // Throws Fault::malformed, leaving it where it is, unless it is a list file with that hash.
  void adopt(const ListHash& hash, const Path& file) const;

 private:
  Path folder_;
};

// The list file for a person's file, as `build_site_list` reads it.
std::string read_site_list(const File& source, std::string_view column);

}  // namespace redtag
