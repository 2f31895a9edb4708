#pragma once

#include <thread>

#include "hub/core/hub.hpp"
#include "platform/loop/event_loop.hpp"

namespace redtag::hub {

// Runs a loop on a thread of its own. On destruction it finishes what is due, and stops.
class LoopThread {
 public:
  explicit LoopThread(EventLoop& loop);
  LoopThread(const LoopThread&) = delete;
  LoopThread& operator=(const LoopThread&) = delete;
  ~LoopThread();

 private:
  EventLoop& loop_;
  std::jthread thread_;
};

// Does slow jobs, one at a time, for the thread that runs `home`.
class Worker {
 public:
  // It must not throw. What it returns is then run at home.
  using Job = std::function<Callback(Hub&)>;

  Worker(const Hub& like, EventLoop& home) : hub_(like.folder.root, like.clock), home_(home) {}

  // Throws a Refusal while too many jobs wait.
  void require_room() const;
  void start(Job job);

 private:
  Hub hub_;
  EventLoop& home_;
  std::size_t waiting_ = 0;
  EventLoop loop_;
  LoopThread thread_{loop_};
};

}  // namespace redtag::hub
