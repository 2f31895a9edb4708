#pragma once

#include <cstdint>

namespace redtag::simulation {

// While one of these lives, the product's random bytes come from the seed, and the free space that
// it reports is constant. With the clock and the transport, that is all that could tell two runs
// apart: signatures follow RFC 6979, and nothing here needs a second thread.
//
// Curve arithmetic would take most of a run. Without `real_signatures`, a signature is the signer's
// public key and the message's hash, which still fails for another key or another message.
class StandIns {
 public:
  StandIns(std::uint64_t seed, bool real_signatures);
  StandIns(const StandIns&) = delete;
  StandIns& operator=(const StandIns&) = delete;
  ~StandIns();
};

}  // namespace redtag::simulation
