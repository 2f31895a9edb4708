#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <thread>

#include "platform/files.hpp"

namespace redtag::testing {

// A TCP proxy between two loopback ports that can play a bad network.
class Relay {
 public:
  explicit Relay(std::uint16_t target_port);

  std::uint16_t port() const { return port_; }

  // Swallows all bytes, and passes on no FIN or RST. Connections that it caught stay dead after
  // `heal`, as they do behind a router that has forgotten them.
  void black_hole() { black_hole_ = true; }
  void heal() { black_hole_ = false; }
  // Closes every connection that there is now.
  void cut();
  // For each direction of each connection; 0 lifts the limit.
  void throttle(std::size_t bytes_per_second) { bytes_per_second_ = bytes_per_second; }

  std::size_t connections_accepted() const { return accepted_; }
  std::uint64_t bytes_to_target() const { return bytes_to_target_; }

 private:
  struct Flow;
  struct Pair;

  void run(const std::stop_token& stop);
  // Returns false when the pair is finished.
  bool pump(Pair& pair);
  std::size_t pump(Flow& flow, const File& from, const File& to, bool dead) const;

  std::uint16_t target_port_;
  std::uint16_t port_;
  File listener_;
  std::atomic<bool> black_hole_ = false;
  std::atomic<bool> cut_ = false;
  std::atomic<std::size_t> bytes_per_second_ = 0;
  std::atomic<std::size_t> accepted_ = 0;
  std::atomic<std::uint64_t> bytes_to_target_ = 0;
  std::jthread thread_;
};

}  // namespace redtag::testing
