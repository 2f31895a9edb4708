#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "agent/protocol/envelope.hpp"
#include "agent/station/station.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/scratch.hpp"

namespace redtag::fuzz {

// An enrolled station with a little of everything in its history, halted and with a held record.
// Each is a fresh copy, so an input's fate does not depend on the inputs before it.
class Specimen {
 public:
  Specimen();

  Station& station() { return *station_; }
  Tally tally();

  static const PrivateKey& hub_key();
  // Fills in $HEAD, $LAST, $JOURNAL, $HALT, $KEY (of an open entry) and $HUB_KEY.
  static std::string filled_in(std::string_view text);

 private:
  testing::FakeClock clock_;
  testing::Scratch folder_;
  std::optional<Station> station_;
};

// The output of an operation, from `cursor` on.
std::string perform(Station& station, std::string_view operation, std::string_view arguments = "{}",
                    std::string_view cursor = {});
// Asks for all that a person can read. Throws what the station throws.
void read_everything(Station& station);

}  // namespace redtag::fuzz
