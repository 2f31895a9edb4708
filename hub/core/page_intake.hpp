#pragma once

#include "agent/protocol/parts.hpp"
#include "hub/core/folder.hpp"

// The hub's answers to what a station says on `page`. They touch no table.
namespace redtag::hub {

Receipt receive_page_part(const Folder& folder, std::string_view station, const Part& part);
// Those of its pages that the hub lacks.
Roll answer_roll(const Folder& folder, Roll roll);

}  // namespace redtag::hub
