#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "agent/protocol/ids.hpp"
#include "platform/files.hpp"

namespace redtag {

// "<station>.pages" beside exported files, as on a stick. It carries page images to the hub and
// the hub's receipts back, each named by the page's hash.
struct PageCarrier {
  PageCarrier(const Path& exports, std::string_view station)
      : images(exports / (std::string(station) + ".pages")), receipts(images / "receipts") {}

  Path images;
  Path receipts;
};

// The files in `folder` that are named by a hash. None if there is no such folder.
inline std::vector<PageHash> pages_in(const Path& folder) {
  std::vector<PageHash> pages;
  if (!is_directory(folder)) return pages;
  for (const Path& file : std::filesystem::directory_iterator(folder)) {
    if (const auto page = PageHash::parse(file.filename().native())) pages.push_back(*page);
  }
  return pages;
}

}  // namespace redtag
