#pragma once

#include <optional>
#include <string_view>

#include "agent/protocol/export_file.hpp"
#include "platform/files.hpp"

namespace redtag {

// Where the journal began and ended after a commit, written down outside LMDB. It shows a data file
// that has gone back in time, and tells a salvage what is missing.
//
// It is written after the commit and never synced, which costs a commit next to nothing. So it is
// never ahead of the store, though a power cut may leave it behind or unreadable.
struct Witness {
  static constexpr std::string_view kFile = "witness";

  // Without their halt windows, which can be large.
  Anchor start;
  Anchor end;

  static std::optional<Witness> read(const Path& folder);
  // Keeps the file open in `file`. A failure leaves the witness behind, and so is no error.
  void write(const Path& folder, File& file) const;

  static auto fields(auto& self) { return std::tie(self.start, self.end); }
};

}  // namespace redtag
