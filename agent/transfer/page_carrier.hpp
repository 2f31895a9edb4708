#pragma once

#include <string>
#include <string_view>

#include "agent/protocol/ids.hpp"
#include "platform/hash_folder.hpp"

namespace redtag {

// "<station>.pages" beside exported files, as on a stick. It carries page images to the hub and
// the hub's receipts back, each named by the page's hash.
struct PageCarrier {
  PageCarrier(const Path& exports, std::string_view station)
      : images(exports / (std::string(station) + ".pages")), receipts(images.path() / "receipts") {}

  HashFolder<PageHash> images;
  HashFolder<PageHash> receipts;
};

}  // namespace redtag
