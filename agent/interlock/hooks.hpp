#pragma once

#include <optional>
#include <string>

#include "agent/config/config.hpp"
#include "platform/child_process.hpp"
#include "platform/json_writer.hpp"
#include "platform/loop/event_loop.hpp"

namespace redtag {

// Why the scanner must stop, or nothing if it may scan.
using StopCause = std::optional<std::string>;

// What the scanner was last told, and whether its hook said that it worked. A copy in the data
// folder serves the commands that run with no agent.
struct HookState {
  bool halt = false;
  bool confirmed = false;
  std::string problem{};

  static std::optional<HookState> load(const Path& data);
  void write(JsonWriter& json) const;
};

// Runs on_halt and on_resume, one at a time, without ever waiting on the loop.
class Hooks {
 public:
  // It borrows `config`. `on_settled` runs when a hook has worked, has used up its retries, or is
  // not configured.
  Hooks(
      EventLoop& loop, const Config& config, Callback on_settled = [] {});

  // A halt cuts on_resume short. A resume lets a running on_halt finish.
  void ask(const StopCause& cause);
  void cancel();
  const HookState& state() const { return state_; }

 private:
  void attempt();
  void watch();
  void conclude(const std::string& failure);
  void save() const;

  const InterlockConfig& config_;
  const Path& data_;
  const std::string& station_id_;
  Callback on_settled_;
  Timer timer_;
  HookState state_;
  std::string cause_;
  std::uint64_t failures_ = 0;
  std::optional<ChildProcess> child_;
  bool child_halts_ = false;
  Milliseconds deadline_{};
};

// For a command with no agent, once it has let go of the store's lock. Waits for the hook, unless
// the scanner has been told already or another command is running hooks. One that failed before is
// tried again only if `insist`.
void run_hooks_now(const Config& config, const StopCause& cause, bool insist);
// Closes the gate and waits for on_halt, whatever was confirmed before.
void stop_scanner_now(const Config& config, const std::string& cause);

// Adds `interlock` to the status of a station with no agent.
void report_hooks(JsonWriter& json, const Config& config, bool halted);

}  // namespace redtag
