#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "agent/station/intake.hpp"

// A caller that names its request can send it again after a broken connection, and nothing is
// counted twice. The station remembers which events the latest requests made.
namespace redtag {

// The events of one commit: those after `after`, up to `last`.
struct EventRun {
  Sequence after{};
  Sequence last{};

  static auto fields(auto& self) { return std::tie(self.after, self.last); }
};

void remember_request(Desk& desk, std::string_view id, const EventRun& run);

// What earlier tries of a request have had taken.
class EarlierTries {
 public:
  EarlierTries(Desk& desk, std::string_view id);

  bool any_left() const { return next_ < runs_.size(); }
  // Advances the submission past some of those records, and gives it their verdicts again. Throws
  // Fault::refused if its records are not the same, or if their events have been freed.
  void repeat_verdicts(Desk& desk, Submission& submission);

 private:
  std::vector<EventRun> runs_;
  std::size_t next_ = 0;
};

}  // namespace redtag
