#include "platform/loop/event_loop.hpp"

// Asio 1.74 to 1.81 use std::exchange without including its header.
#include <utility>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <map>

namespace redtag {

namespace asio = boost::asio;
using boost::system::error_code;

struct EventLoop::Parts {
  asio::io_context context{1};
  asio::signal_set signals{context};
  std::map<int, Callback> signal_callbacks;

  // This wait also keeps `run` from returning when nothing else is pending.
  void await_signal() {
    signals.async_wait([this](const error_code& error, int signal) {
      if (error) return;
      await_signal();
      signal_callbacks.at(signal)();
    });
  }
};

EventLoop::EventLoop() : parts_(std::make_unique<Parts>()) { parts_->await_signal(); }
EventLoop::~EventLoop() = default;

void EventLoop::run() {
  parts_->context.restart();
  parts_->context.run();
}

void EventLoop::stop() { parts_->context.stop(); }
void EventLoop::post(Callback callback) { asio::post(parts_->context, std::move(callback)); }
asio::io_context& EventLoop::context() { return parts_->context; }

void EventLoop::on_signal(int signal, Callback callback) {
  parts_->signal_callbacks[signal] = std::move(callback);
  parts_->signals.add(signal);
}

// Asio cannot take back a wait that has already completed, so each wait carries its turn.
struct Timer::State {
  explicit State(asio::io_context& context) : timer(context) {}

  asio::steady_timer timer;
  Callback callback;
  std::uint64_t turn = 0;
};

Timer::Timer(EventLoop& loop) : state_(std::make_shared<State>(loop.context())) {}
Timer::~Timer() = default;

void Timer::after(Milliseconds delay, Callback callback) {
  state_->callback = std::move(callback);
  state_->timer.expires_after(delay);
  state_->timer.async_wait([weak = std::weak_ptr(state_), turn = ++state_->turn](error_code) {
    const auto state = weak.lock();
    if (state && state->turn == turn) std::exchange(state->callback, nullptr)();
  });
}

void Timer::cancel() {
  ++state_->turn;
  state_->callback = nullptr;
  state_->timer.cancel();
}

bool Timer::pending() const { return state_->callback != nullptr; }

struct ReadWatch::State : std::enable_shared_from_this<State> {
  State(asio::io_context& context, int descriptor, Callback on_readable)
      : stream(context, descriptor), callback(std::move(on_readable)) {}

  void await() {
    stream.async_wait(asio::posix::stream_descriptor::wait_read,
                      [weak = weak_from_this()](const error_code& error) {
                        const auto state = weak.lock();
                        if (error || !state) return;
                        state->await();
                        state->callback();
                      });
  }

  asio::posix::stream_descriptor stream;
  Callback callback;
};

ReadWatch::ReadWatch(EventLoop& loop, int descriptor, Callback callback)
    : state_(std::make_shared<State>(loop.context(), descriptor, std::move(callback))) {
  state_->await();
}

ReadWatch::~ReadWatch() { state_->stream.release(); }

}  // namespace redtag
