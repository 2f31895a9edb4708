#include "agent/service/store_check.hpp"

#include <sys/resource.h>

#include <thread>

#include "agent/store/commit_records.hpp"
#include "agent/store/verify.hpp"

namespace redtag {
namespace {

constexpr int kSound = 0;
constexpr int kUnfinished = 1;
constexpr int kDamaged = 3;
constexpr int kLowestPriority = 19;
// Few enough to fit between the commits of a busy station.
constexpr std::uint64_t kEventsPerCheckStep = 1000;
constexpr Milliseconds kWhileBusy{50};
constexpr Milliseconds kBetweenLooks{100};
constexpr Milliseconds kBeforeAnotherTry = std::chrono::minutes(10);

// The child takes no lock and pins no page, so the agent never waits for it and the file never
// grows for it. Instead it throws away each step that commits may have disturbed: LMDB leaves the
// pages of one commit alone while it writes the next two.
int check_beside_agent(const Path& data) noexcept {
  setpriority(PRIO_PROCESS, 0, kLowestPriority);
  try {
    const auto last_commit = [&] { return CommitRecords(data / Store::kDataFile).newest; };
    for (Verification check;;) {
      const std::uint64_t before = last_commit();
      try {
        Verification further = check;
        Store store(data);
        Transaction reading(store, Transaction::Access::read);
        const bool done = further.advance(reading, kEventsPerCheckStep);
        if (last_commit() <= before + 1) {
          if (done) return kSound;
          check = std::move(further);
          continue;
        }
      } catch (const std::exception&) {
        if (last_commit() == before) throw;
      }
      std::this_thread::sleep_for(kWhileBusy);
    }
  } catch (const std::exception& failure) {
    log(LogLevel::error, "store.check_failed", failure.what());
    const auto* error = dynamic_cast<const Error*>(&failure);
    return error != nullptr && error->fault() == Fault::damaged ? kDamaged : kUnfinished;
  }
}

}  // namespace

StoreCheck::StoreCheck(EventLoop& loop, Station& station) : station_(station), timer_(loop) {
  station_.reporters().emplace_back([this](JsonWriter& json) { json.text("store_check", state_); });
  start();
}

void StoreCheck::start() {
  try {
    child_.emplace(
        ChildProcess::Launch{.arguments = {"the check of the store"}, .folder = {}, .work = [this] {
                               return check_beside_agent(station_.config().data);
                             }});
  } catch (const Error& failure) {
    return try_later(failure.what());
  }
  state_ = "running";
  look();
}

void StoreCheck::look() {
  if (child_->running()) return timer_.after(kBetweenLooks, [this] { look(); });
  if (child_->exit_status() == kSound) {
    state_ = "passed";
    log(LogLevel::info, "store.checked", "the store is sound");
  } else if (child_->exit_status() == kDamaged) {
    state_ = "failed";
    station_.report_damage(fmt::format("{} is damaged: it failed its check at start-up",
                                       (station_.config().data / Store::kDataFile).native()));
  } else {
    try_later("the check " + child_->failure());
  }
  child_.reset();
}

void StoreCheck::try_later(std::string_view why) {
  state_ = "unfinished";
  log(LogLevel::error, "store.check_failed", why);
  timer_.after(kBeforeAnotherTry, [this] { start(); });
}

}  // namespace redtag
