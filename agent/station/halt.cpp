#include "agent/station/halt.hpp"

namespace redtag {

void halt(Desk& desk, const Signature& signature) {
  if (desk.tally().halt) return;
  // No two halts share an id, even on two clones, since the time and the place are in it.
  const Digest digest =
      sha256({desk.tally().journal, to_bytes(desk.tally().sequence), to_bytes(desk.now)});
  desk.record(Halted{to_hex({digest.data(), 8}), signature});
}

void halt_if_over_rate(Desk& desk) {
  const Tally& tally = desk.tally();
  if (tally.halt) return;
  if (const auto cause = tally.window.halt_cause(tally.policy)) halt(desk, {.reason = *cause});
}

void resume(Desk& desk, const Signature& signature, std::string_view halt_id,
            std::uint64_t ignore_rate) {
  const std::optional<Halt> in_force = desk.tally().halt;
  if (!in_force) return;
  if (!halt_id.empty() && halt_id != in_force->id) {
    fail(Fault::refused, "this resume lifts halt {}, but the station is stopped by halt {} ({})",
         shortened(halt_id, 40), in_force->id, in_force->cause);
  }
  desk.record(Resumed{in_force->id, signature, ignore_rate});
}

}  // namespace redtag
