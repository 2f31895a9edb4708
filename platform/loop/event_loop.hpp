#pragma once

#include <functional>
#include <memory>

#include "platform/clock.hpp"

namespace boost::asio {
class io_context;
}

// Asio, for code that should not pay to compile it. All callbacks run on the thread in `run`.
namespace redtag {

using Callback = std::function<void()>;

class EventLoop {
 public:
  EventLoop();
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;
  ~EventLoop();

  // Until `stop`. An exception from a callback comes out here, and `run` may be called again.
  void run();
  void stop();
  // From any thread. It runs after the callbacks that are already due.
  void post(Callback callback);
  void on_signal(int signal, Callback callback);

  boost::asio::io_context& context();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// Its callback never runs after `cancel`, another `after`, or its destruction.
class Timer {
 public:
  explicit Timer(EventLoop& loop);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();

  void after(Milliseconds delay, Callback callback);
  void cancel();
  bool pending() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// Calls back each time there is more to read, until destroyed. The callback must read all there is.
// The descriptor stays the caller's.
class ReadWatch {
 public:
  ReadWatch(EventLoop& loop, int descriptor, Callback callback);
  ReadWatch(const ReadWatch&) = delete;
  ReadWatch& operator=(const ReadWatch&) = delete;
  ~ReadWatch();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace redtag
