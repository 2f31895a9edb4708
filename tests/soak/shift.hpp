#pragma once

#include <deque>
#include <map>
#include <random>

#include "tests/support/fleet.hpp"

namespace redtag::testing {

// The work of a scan station, the same round after round. It remembers what it has handed in.
class Shift {
 public:
  Shift(const Fleet& fleet, const FleetStation& station) : fleet_(fleet), station_(station) {}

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
  std::string new_bad_card(const std::string& page_hash);
  void drop_page(std::uint64_t round);
  void close_oldest_entry(bool correct);

  const Fleet& fleet_;
  const FleetStation& station_;
  std::mt19937_64 random_{1};
  // The valid work orders are numbered from 0.
  std::uint64_t cards_ = 0;
  std::map<std::string, std::uint64_t> seen_counts_;
  std::deque<std::string> open_keys_;
};

}  // namespace redtag::testing
