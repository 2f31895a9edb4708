#include "tests/simulation/stage.hpp"

#include <xxhash.h>

#include <array>

namespace redtag::simulation {

void Stage::after(Milliseconds delay, std::function<void()> work) {
  agenda_.emplace(now_ + delay, std::move(work));
}

void Stage::run_for(Milliseconds span) {
  const Milliseconds end = now_ + span;
  while (!agenda_.empty() && agenda_.begin()->first <= end) {
    const auto due = agenda_.extract(agenda_.begin());
    now_ = due.key();
    due.mapped()();
  }
  now_ = end;
}

void Stage::note(std::string_view kind, std::string_view detail, std::string_view bytes) {
  ++census_[std::string(kind)];
  const std::string line = fmt::format("{:>7} {}: {}", now_.count(), kind, detail);
  trace_.add(fmt::format("{} {}\n", line, XXH3_64bits(bytes.data(), bytes.size())));
  if (prints_) fmt::print("{}\n", line);
}

std::string Stage::finish_trace() {
  const Digest digest = trace_.finish();
  return to_hex({digest.data(), digest.size()});
}

void StageClock::jump() {
  const std::array<Milliseconds, 4> errors{-kStart.time_since_epoch(), std::chrono::years(3),
                                           stage_.up_to(2h) - 1h, 0ms};
  error_ = stage_.one_of(errors);
}

}  // namespace redtag::simulation
