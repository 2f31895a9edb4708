#pragma once

#include <optional>
#include <string>

#include "tests/power/dice.hpp"
#include "tests/power/logbook.hpp"

namespace redtag::testing {

// A station with a small store and a hot folder, and the scanners and clerks who keep it busy.
class Workload {
 public:
  Workload(Fleet& fleet, Dice& dice);

  FleetStation& station() const { return station_; }
  Logbook& logbook() { return logbook_; }
  Path scans() const { return station_.folder() / "scans"; }
  bool keeps_all_pages() const { return keeps_all_pages_; }

  // For the next start. Under the wider rules half the bad records pass, so that a bulk re-drive
  // has work.
  void choose_rules() const;
  // Does one thing at random. If the agent dies meanwhile, it just goes unanswered.
  void act();
  // Puts a file and its image in the hot folder, durably.
  void drop_file();
  // Makes a job that nobody has been handed yet, and returns its name.
  std::string new_job(bool insisted_on);
  // Whether the last request is still to be sent again.
  bool unanswered() const { return unanswered_job_.has_value(); }
  // Lets the running agent take all that waits, and send it all to the hub.
  void finish();

 private:
  // Nothing if the agent did not answer.
  std::optional<std::vector<Json>> call(const std::string& target,
                                        std::string_view body = {}) const;
  std::string new_card(int chapter);
  void send_records();
  void decide(std::string_view operation, std::string_view arguments = {});
  void close_an_entry();

  Fleet& fleet_;
  Dice& dice_;
  FleetStation& station_;
  bool keeps_all_pages_;
  Logbook logbook_;
  std::uint64_t serial_ = 0;
  std::optional<std::string> unanswered_job_;
};

}  // namespace redtag::testing
