#pragma once

#include <deque>

#include "agent/protocol/topics.hpp"
#include "tests/simulation/stage.hpp"

namespace redtag::simulation {

struct Message {
  Topic topic;
  std::string payload;
  bool retain = false;
};

// A station or the hub, as the network sees it.
class Peer {
 public:
  virtual ~Peer() = default;

  virtual bool running() const = 0;
  virtual bool subscribes_to(const Topic& topic) const = 0;
  // Returns its last will, if it has one.
  virtual std::optional<Message> on_connected(std::size_t max_packet) = 0;
  virtual void on_disconnected() = 0;
  virtual void on_message(const Message& message, bool retained) = 0;
};

// Out of a hundred messages, how many meet each fate.
struct Weather {
  std::size_t dropped = 0;
  std::size_t repeated = 0;
  std::size_t delayed = 0;
  // Larger payloads vanish without a word.
  std::size_t silent_limit = SIZE_MAX;
};

// A broker and the ways to it, worse than any real one: a late message may outlive its sender's
// connection, a crash, and the image that it came from.
class Network {
 public:
  Network(Stage& stage, std::size_t max_packet) : stage_(stage), max_packet_(max_packet) {}

  // From now on it connects whenever it is running and can.
  void attach(Peer& peer);
  void publish(Peer& sender, const Message& message);
  // The broker publishes its last will.
  void hang_up(Peer& peer);
  // Nothing passes either way. It takes a while until that is noticed.
  void partition(Peer& peer, Milliseconds span);
  // It forgets what it had retained.
  void restart_broker();

  void set_weather(const Weather& weather) { weather_ = weather; }
  // Whether every partition has ended and every late message has come.
  bool calm() const { return stage_.now() > troubled_until_; }

 private:
  struct Line {
    Peer* peer;
    bool connected = false;
    std::optional<Message> will{};
    Milliseconds cut_from{};
    Milliseconds cut_until{};
    std::uint64_t sent = 0;
    std::uint64_t newest_routed = 0;
  };

  Line& line_of(const Peer& peer);
  bool is_cut(const Line& line) const { return stage_.now() < line.cut_until; }
  void tend(Line& line);
  void send(Line& line, const Message& message);
  void route(const Message& message);

  Stage& stage_;
  std::size_t max_packet_;
  Weather weather_;
  std::deque<Line> lines_;
  // By station: only a status is retained.
  std::map<std::string, Message> retained_;
  Milliseconds troubled_until_{};
};

}  // namespace redtag::simulation
