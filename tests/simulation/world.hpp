#pragma once

#include "tests/simulation/hub_box.hpp"
#include "tests/simulation/stand_ins.hpp"
#include "tests/simulation/station_box.hpp"
#include "tests/support/scratch.hpp"

namespace redtag::simulation {

// A hub and its stations on a network, with all that is known of them.
struct World {
  static constexpr std::uint64_t kSeedsPerRealSignatures = 100;

  // Whatever happens in it follows from the seed.
  explicit World(std::uint64_t seed);

  // Starts a copy of the image under the same station id.
  void add_clone(const Image& image, Config config);
  // A new name in the run's folder.
  Path new_path(std::string_view kind) { return folder / fmt::format("{}-{}", kind, ++paths); }

  // Before the stand-ins, so that two runs of one seed get different folders.
  testing::Scratch folder;
  StandIns stand_ins;
  Stage stage;
  std::size_t paths = 0;
  Chronicle chronicle;
  Network network;
  HubBox hub;
  // The enrolled stations, and after them at most one clone.
  std::deque<StationBox> stations;
  std::size_t enrolled;
  // A clone that was switched off for good stays in `stations`, and is not in here.
  std::vector<StationBox*> in_service;
};

// An id and keys that the hub knows and no station has.
const Config& spare_enrolment();

}  // namespace redtag::simulation
