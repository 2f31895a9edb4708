#include "agent/interlock/interlock.hpp"

namespace redtag {
namespace {

// A disk can fill, or get room again, with no write of ours.
constexpr Milliseconds kBetweenChecks{1000};
constexpr Milliseconds kBeforeRestart{1000};
constexpr Milliseconds kTimeToEnd{1000};

}  // namespace

Interlock::Interlock(EventLoop& loop, Station& station)
    : station_(station),
      asserted_(station.config().interlock),
      hooks_(loop, station.config()),
      soon_(loop),
      regularly_(loop),
      program_timer_(loop) {
  station_.on_change([this] {
    if (halted_ != station_.stop_cause().has_value()) soon_.after({}, [this] { follow(); });
  });
  station_.reporters().emplace_back([this](JsonWriter& json) { report(json); });
  look();
}

Interlock::~Interlock() {
  program_.reset();
  const StopCause& cause = station_.stop_cause();
  if (!cause || (hooks_.state().halt && hooks_.state().confirmed)) return;
  try {
    hooks_.cancel();
    stop_scanner_now(station_.config(), *cause);
  } catch (const std::exception& failure) {
    log(LogLevel::error, "interlock.failed", failure.what());
  }
}

void Interlock::refresh() {
  if (std::exchange(asserted_, station_.config().interlock) == station_.config().interlock) return;
  program_.reset();
  halted_.reset();
  follow();
}

void Interlock::look() {
  regularly_.after(kBetweenChecks, [this] { look(); });
  try {
    station_.read([](Desk&) {});
  } catch (const std::exception& failure) {
    log(LogLevel::error, "interlock.store_unreadable", failure.what());
  }
  follow();
}

void Interlock::follow() {
  const StopCause& cause = station_.stop_cause();
  if (halted_ == cause.has_value()) return;
  halted_ = cause.has_value();
  if (cause && program_) program_->ask_to_end();
  // After a resume, one that is still on its way out makes room for a new one.
  if (!cause) program_.reset();
  program_timer_.after(cause ? kTimeToEnd : Milliseconds{}, [this] { tend_program(); });
  hooks_.ask(cause);
}

void Interlock::tend_program() {
  const InterlockConfig& config = station_.config().interlock;
  if (config.while_scanning.empty()) return;
  program_timer_.after(kBeforeRestart, [this] { tend_program(); });
  if (station_.stop_cause()) return program_.reset();
  if (program_ && program_->running()) return program_problem_.clear();
  if (program_) {
    program_problem_ =
        "interlock.while_scanning " + (program_->failure().empty() ? "ended" : program_->failure());
  }
  try {
    program_.emplace(ChildProcess::Launch{config.while_scanning, config.folder});
  } catch (const Error& failure) {
    program_problem_ = failure.what();
  }
  if (!program_problem_.empty()) log(LogLevel::warning, "interlock.restarted", program_problem_);
}

void Interlock::report(JsonWriter& json) {
  const InterlockConfig& config = station_.config().interlock;
  if (config.on_halt.empty() && config.on_resume.empty() && config.while_scanning.empty()) return;
  const bool halted = station_.stop_cause().has_value();
  (halted_ == halted ? hooks_.state() : HookState{.halt = halted}).write(json.object("interlock"));
  if (!config.while_scanning.empty()) {
    json.object("while_scanning").flag("running", program_ && program_->running());
    json.text_if_any("problem", program_problem_).end_object();
  }
  json.end_object();
}

}  // namespace redtag
