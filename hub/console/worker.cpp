#include "hub/console/worker.hpp"

#include "hub/console/routes.hpp"
#include "platform/log.hpp"

namespace redtag::hub {
namespace {

constexpr std::size_t kMostJobsWaiting = 8;

void run_until_stopped(EventLoop& loop) {
  for (;;) {
    try {
      return loop.run();
    } catch (const std::exception& failure) {
      log(LogLevel::error, "console.failed", failure.what());
    }
  }
}

}  // namespace

LoopThread::LoopThread(EventLoop& loop) : loop_(loop), thread_(run_until_stopped, std::ref(loop)) {}

LoopThread::~LoopThread() {
  loop_.post([&loop = loop_] { loop.stop(); });
}

void Worker::require_room() const {
  if (waiting_ < kMostJobsWaiting) return;
  throw Refusal(429, "rate", "the hub is busy; try again in a moment", "Retry-After: 1\r\n");
}

void Worker::start(Job job) {
  require_room();
  ++waiting_;
  loop_.post([this, job = std::move(job)]() mutable {
    Callback finish = job(hub_);
    // The job goes home too: it may hold a connection, which must end there.
    home_.post([this, job = std::exchange(job, {}), finish = std::exchange(finish, {})] {
      --waiting_;
      finish();
    });
  });
}

}  // namespace redtag::hub
