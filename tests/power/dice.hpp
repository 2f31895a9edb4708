#pragma once

#include <cstdint>
#include <random>

namespace redtag::testing {

// The seed fixes the rig's choices. The scheduler still decides what a program has got done by
// the moment of a cut, so a run does not repeat exactly.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t below(std::uint64_t limit) { return engine_() % limit; }
  bool one_in(std::uint64_t odds) { return below(odds) == 0; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace redtag::testing
