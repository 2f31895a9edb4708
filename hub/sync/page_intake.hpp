#pragma once

#include "agent/protocol/parts.hpp"
#include "agent/transfer/page_carrier.hpp"
#include "hub/core/hub.hpp"

// How page images come to the hub: on a station's `page` topic, or beside an exported file.
namespace redtag::hub {

Receipt receive_page_part(Hub& hub, std::string_view station, const Part& part);
// Those of its pages that the hub lacks.
Roll answer_roll(const Folder& folder, Roll roll);

struct ImportedPages {
  std::uint64_t taken = 0;
  std::vector<std::string> problems;
};

// Takes the images in one carrier, and writes their receipts into another, or the same.
ImportedPages import_pages(Hub& hub, const PageCarrier& from, const PageCarrier& back,
                           const std::function<std::string(const Receipt&)>& sign);

}  // namespace redtag::hub
