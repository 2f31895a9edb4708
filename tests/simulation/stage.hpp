#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>

#include "platform/clock.hpp"
#include "platform/sha256.hpp"

namespace redtag::simulation {

using namespace std::chrono_literals;

// A promise does not hold. It is no Error, so that the product cannot catch it for one.
struct Broken : std::logic_error {
  using std::logic_error::logic_error;
};

template <typename... Args>
void demand(bool holds, fmt::format_string<Args...> complaint, Args&&... args) {
  if (!holds) throw Broken(fmt::format(complaint, std::forward<Args>(args)...));
}

// How often each kind of thing happened.
using Census = std::map<std::string, std::uint64_t, std::less<>>;

// The time, the chance and the trace of one run.
class Stage {
 public:
  Stage(std::uint64_t seed, bool prints) : random_(seed), prints_(prints) {}

  // The standard's distributions differ from one library to the next, and its engines do not.
  std::size_t below(std::size_t limit) { return static_cast<std::size_t>(random_() % limit); }
  bool percent(std::size_t share) { return below(100) < share; }
  Milliseconds up_to(Milliseconds limit) {
    return Milliseconds(below(static_cast<std::size_t>(limit.count()) + 1));
  }
  auto& one_of(auto& choices) {
    return *std::next(choices.begin(), static_cast<std::ptrdiff_t>(below(choices.size())));
  }

  Milliseconds now() const { return now_; }
  void after(Milliseconds delay, std::function<void()> work);
  void run_for(Milliseconds span);

  // Counts it, and adds it to the trace. `bytes` are too many to print.
  void note(std::string_view kind, std::string_view detail = {}, std::string_view bytes = {});
  const Census& census() const { return census_; }
  std::string finish_trace();

 private:
  std::mt19937_64 random_;
  bool prints_;
  Milliseconds now_{};
  // What is due at the same time runs in the order in which it was added.
  std::multimap<Milliseconds, std::function<void()>> agenda_;
  Census census_;
  Sha256 trace_;
};

// One computer's clock.
class StageClock final : public Clock {
 public:
  static constexpr Time kStart = std::chrono::sys_days(std::chrono::year(2027) / 3 / 1);

  explicit StageClock(Stage& stage) : stage_(stage) {}

  // To 1970, by three years, by up to an hour either way, or back to the right time.
  void jump();
  void set_right() { error_ = {}; }
  void reboot() { booted_ = stage_.now(); }

  Time now() const override { return kStart + stage_.now() + error_; }
  bool synchronised() const override { return error_ == Milliseconds{}; }
  Milliseconds uptime() const override { return stage_.now() - booted_ + 20s; }

 private:
  Stage& stage_;
  Milliseconds error_{};
  Milliseconds booted_{};
};

}  // namespace redtag::simulation
