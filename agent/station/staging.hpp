#pragma once

#include <functional>
#include <optional>

#include "agent/config/config.hpp"
#include "agent/station/desk.hpp"
#include "agent/store/verify.hpp"

namespace redtag {

// A store that is built aside from older history, by a restore or a salvage. The data folder gets
// it whole, or not at all; what a killed builder left behind is removed by the next. The caller
// holds the folder's lock.
class Staging {
 public:
  Staging(const Config& config, const Clock& clock);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  // Changes gather in one transaction. Each call may commit it, if it has become crowded.
  Transaction& store();
  // Not through a Station, whose first write would journal its configuration under the old journal.
  Desk desk();

  // Throws Fault::damaged unless what was built is sound.
  Verification verify();
  // Replaces any store that the data folder has.
  void put_in_place();

 private:
  void commit();

  const Config& config_;
  const Clock& clock_;
  Path path_;
  std::optional<Store> store_;
  std::optional<Transaction> open_;
  Document document_;
  LineIdentity identity_;
};

// The event that brought the rule set `wanted` may be gone. If its text is too, the configured
// rules take its place. Returns false, having halted the station, if those are others: nothing is
// to be judged by them until a person agrees.
bool keep_rules_in_force(Desk& desk, const Config& config, RulesHash wanted);

}  // namespace redtag
