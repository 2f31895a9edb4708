#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "agent/protocol/judged.hpp"
#include "agent/station/desk.hpp"

// The only way out of quarantine and into the ledger.
namespace redtag {

// Files all of the correction and closes the entry, or none of it and counts a failed correction.
// Throws Fault::refused for a different correction of a closed entry.
Redrive redrive(Desk& desk, const Entry& entry, std::span<const Record> records,
                const Signature& signature);

// Tries the open entries again, unchanged, under today's rules. Between its steps it is stored, so
// a crash only delays it.
struct BulkRedrive {
  std::string by{};
  std::string reason{};
  bool dry_run = false;
  // The entries numbered after `after` and up to `until` are still to try.
  Sequence after{};
  Sequence until{};

  static std::optional<BulkRedrive> unfinished(Desk& desk);
  // Tries some more. Returns whether it is done.
  bool advance(Desk& desk, const std::function<void(const Redrive&)>& report);

  static auto fields(auto& self) {
    return std::tie(self.by, self.reason, self.dry_run, self.after, self.until);
  }
};

}  // namespace redtag
