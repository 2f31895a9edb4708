#include "agent/interlock/hooks.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "agent/station/gate_file.hpp"
#include "platform/folder_owner.hpp"

namespace redtag {
namespace {

constexpr std::string_view kHookStateFile = "interlock.json";
constexpr Milliseconds kBetweenLooks{10};
constexpr Milliseconds kBetweenRetries{500};
constexpr Milliseconds kAfterLastRetry{30'000};
constexpr std::size_t kMaxCauseBytes = 2000;

bool has_hooks(const InterlockConfig& config) {
  return !config.on_halt.empty() || !config.on_resume.empty();
}

bool needs_telling(const Config& config, bool halt, bool insist) {
  const std::optional<HookState> before = HookState::load(config.data);
  if (!before) return halt || insist;
  if (before->halt != halt) return true;
  const bool has_hook = !(halt ? config.interlock.on_halt : config.interlock.on_resume).empty();
  // With neither word nor problem, the command that ran it was killed.
  return has_hook && !before->confirmed && (insist || before->problem.empty());
}

File open_hook_lock(const Path& data) {
  const AsFolderOwner owner(data);
  return {open((data / "interlock.lock").c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0664), ""};
}

void wait_for_hook(const Config& config, const StopCause& cause) {
  EventLoop loop;
  Hooks hooks(loop, config, [&] { loop.stop(); });
  loop.post([&] { hooks.ask(cause); });
  loop.run();
}

}  // namespace

std::optional<HookState> HookState::load(const Path& data) {
  try {
    const Json saved = Json::parse(read_file(data / kHookStateFile, std::size_t{1} << 16U));
    return HookState{saved["asked"].text() == "halt", saved["confirmed"].flag_or(),
                     saved["problem"].text_or()};
  } catch (const Error&) {
    return std::nullopt;
  }
}

void HookState::write(JsonWriter& json) const {
  json.text("asked", halt ? "halt" : "resume").flag("confirmed", confirmed);
  json.text_if_any("problem", problem);
}

Hooks::Hooks(EventLoop& loop, const Config& config, Callback on_settled)
    : config_(config.interlock),
      data_(config.data),
      station_id_(config.station_id),
      on_settled_(std::move(on_settled)),
      timer_(loop) {}

void Hooks::ask(const StopCause& cause) {
  state_ = {.halt = cause.has_value()};
  cause_ = shortened(printable(cause.value_or("")), kMaxCauseBytes);
  failures_ = 0;
  if (!child_ || !child_halts_) attempt();
  save();
}

void Hooks::cancel() {
  timer_.cancel();
  child_.reset();
}

void Hooks::attempt() {
  cancel();
  const std::vector<std::string>& hook = state_.halt ? config_.on_halt : config_.on_resume;
  if (hook.empty()) return on_settled_();
  child_halts_ = state_.halt;
  deadline_ = system_clock().uptime() + config_.timeout;
  try {
    child_.emplace(ChildProcess::Launch{
        .arguments = hook,
        .folder = config_.folder,
        .environment = {state_.halt ? "REDTAG_STATE=halted" : "REDTAG_STATE=scanning",
                        "REDTAG_CAUSE=" + cause_, "REDTAG_STATION=" + station_id_},
        .may_leave_children = true});
  } catch (const Error& failure) {
    return conclude(failure.what());
  }
  timer_.after(kBetweenLooks, [this] { watch(); });
}

void Hooks::watch() {
  const bool running = child_->running();
  if (running && system_clock().uptime() < deadline_) {
    return timer_.after(kBetweenLooks, [this] { watch(); });
  }
  const std::string failure = running ? "ran past interlock.timeout_seconds" : child_->failure();
  child_.reset();
  if (child_halts_ == state_.halt) return conclude(failure);
  attempt();
}

void Hooks::conclude(const std::string& failure) {
  const std::string_view hook = state_.halt ? "interlock.on_halt" : "interlock.on_resume";
  state_.confirmed = failure.empty();
  state_.problem = state_.confirmed ? "" : fmt::format("{} {}", hook, failure);
  save();
  if (state_.confirmed) return on_settled_();

  log(LogLevel::error, "interlock.failed", state_.problem);
  const bool retrying = ++failures_ <= config_.retries;
  timer_.after(retrying ? kBetweenRetries : kAfterLastRetry, [this] { attempt(); });
  if (!retrying) on_settled_();
}

// On a full disk the old word must not stand, or a later command would think its hook had run.
void Hooks::save() const {
  if (!has_hooks(config_)) return;
  const AsFolderOwner owner(data_);
  try {
    replace_file(data_ / kHookStateFile,
                 json_object([&](JsonWriter& json) { state_.write(json); }) + "\n", 0644);
  } catch (const Error&) {
    std::error_code ignored;
    std::filesystem::remove(data_ / kHookStateFile, ignored);
  }
}

void run_hooks_now(const Config& config, const StopCause& cause, bool insist) {
  if (!has_hooks(config.interlock)) return;
  // The gate file has the last word: another command may change the state while a hook runs here,
  // and then leaves its own hook to us.
  for (std::optional<bool> told; told != !gate_file_says_scan(config.data);) {
    const File turn = open_hook_lock(config.data);
    // A disk too full for the lock's file is no reason to leave the scanner running.
    if (turn && flock(turn.descriptor(), LOCK_EX | LOCK_NB) != 0) return;
    const bool halt = !gate_file_says_scan(config.data);
    if (needs_telling(config, halt, insist)) {
      wait_for_hook(config, halt ? StopCause(cause.value_or("see `redtag status`")) : std::nullopt);
    }
    told = halt;
  }
}

void stop_scanner_now(const Config& config, const std::string& cause) {
  set_gate_file(config.data, false);
  wait_for_hook(config, cause);
}

void report_hooks(JsonWriter& json, const Config& config, bool halted) {
  if (!has_hooks(config.interlock)) return;
  const std::optional<HookState> saved = HookState::load(config.data);
  (saved && saved->halt == halted ? *saved : HookState{.halt = halted})
      .write(json.object("interlock"));
  json.end_object();
}

}  // namespace redtag
