#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/salvage/catalogue.hpp"
#include "agent/salvage/damaged_file.hpp"
#include "agent/salvage/loose_ends.hpp"
#include "agent/salvage/remains.hpp"
#include "agent/salvage/salvage.hpp"

namespace redtag {

// One attempt at a new store from the chosen blocks of a damaged one.
class Rebuild {
 public:
  Rebuild(const Config& config, const Clock& clock, Remains& remains);

  // Returns false, having struck a block off the catalogue, if two of them file the same line or
  // open the same entry. One was then freed or never committed, and another attempt must be made.
  bool replay(const DamagedFile& file, Catalogue& catalogue, const SalvageProgress& progress);
  // Starts the new journal, and verifies the result.
  void continue_history(std::string_view by, std::string_view damaged_file);
  void put_in_place() { staging_.put_in_place(); }

  const std::string& journal() const { return result_.reached.tally.journal; }
  void report(JsonWriter& json) const;

 private:
  struct Lost {
    Loss loss;
    // Of the readable events on either side.
    std::optional<Moment> after;
    std::optional<Moment> before;
  };

  void lose_until(const Position& end);
  void see(Transaction& store, const Event& event);
  void copy_tables();
  void keep_ack();
  void restore_settings(Desk& desk, const Tally& known, std::string_view by);
  bool knows_last_state() const;

  const Config& config_;
  Remains& remains_;
  Staging staging_;
  LooseEnds loose_ends_;
  LineIdentity identity_;
  std::vector<Lost> lost_;
  std::optional<Moment> last_moment_;
  Sequence head_{};
  std::string parent_;
  bool notes_whole_ = false;
  Verification result_;
};

}  // namespace redtag
