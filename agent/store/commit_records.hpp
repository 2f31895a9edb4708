#pragma once

#include <cstddef>

#include "platform/files.hpp"

namespace redtag {

// LMDB keeps a record of each of its last two commits, and opens the one with the higher number. A
// flipped bit in either number would undo the last commit without a word. This says whether the two
// still look like one commit and the next.
bool commit_records_agree(const Path& data_file, std::size_t page_size);

}  // namespace redtag
