#pragma once

#include <optional>
#include <string_view>

#include "agent/rules/site_list.hpp"
#include "platform/hash_folder.hpp"

namespace redtag {

// Site lists by hash, in <data>/lists. A list is mapped, and read only once a record is judged by
// it.
class ListStore final : public SiteLists, public HashFolder<ListHash> {
 public:
  explicit ListStore(const Path& data) : HashFolder(data / "lists") {}

  std::optional<Held> find(const ListHash& hash) const override;

  // `bytes` are a list file. Throws Fault::malformed if they are not.
  ListHash add(std::string_view bytes) const;
};

// The list file for a person's file, as `build_site_list` reads it.
std::string read_site_list(const File& source, std::string_view column);

}  // namespace redtag
