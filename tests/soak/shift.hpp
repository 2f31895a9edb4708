#pragma once

#include <map>
#include <random>

#include "tests/support/fleet.hpp"

namespace redtag::testing {

// The work of a scan station, the same round after round. It remembers what it has handed in.
class Shift {
 public:
  // Each work order ends in `padding` random digits, which fill a store with fewer records.
  Shift(const Fleet& fleet, const FleetStation& station, std::size_t padding)
      : fleet_(fleet), station_(station), padding_(padding) {}

  // Hands in a few records, and now and then does what a scanner, a clerk or a monitor does.
  void work(std::uint64_t round);
  Json status() const;
  // Whether the hot folder has taken all that it was given.
  bool all_taken() const;
  // The hub has each record that was handed in, once, although the station has freed most.
  void expect_hub_has_it_all() const;

 private:
  std::vector<Json> call(std::string_view target, std::string_view body = {}) const;
  std::string new_cards(unsigned count);
  std::string new_bad_card(const std::string& page_hash, unsigned sightings);
  void drop_page(std::uint64_t round);
  void close_an_entry(bool correct);

  const Fleet& fleet_;
  const FleetStation& station_;
  std::size_t padding_;
  std::mt19937_64 random_{1};
  // The valid work orders are numbered from 0.
  std::uint64_t cards_ = 0;
  std::map<std::string, std::uint64_t> seen_counts_;
  std::size_t closed_ = 0;
};

}  // namespace redtag::testing
