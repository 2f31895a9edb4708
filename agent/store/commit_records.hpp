#pragma once

#include <cstdint>

#include "platform/files.hpp"

namespace redtag {

// LMDB keeps a record of each of its last two commits, and opens the one with the higher number.
struct CommitRecords {
  explicit CommitRecords(const Path& data_file);

  std::uint64_t newest = 0;
  // Whether LMDB can map what they describe.
  bool plausible = false;
  // Whether they still look like one commit and the next. A flipped bit in either number would
  // undo the last commit without a word. The witness finds the flips that this cannot.
  bool agree = false;
};

}  // namespace redtag
