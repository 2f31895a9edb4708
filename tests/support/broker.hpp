#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace redtag::testing {

// A real Mosquitto. It is listening when the constructor or `start` returns.
class Broker {
 public:
  // Runs `config`, which must listen on 127.0.0.1 at `port`.
  Broker(Path config, std::uint16_t port);
  // Open to anyone on a free loopback port, with `settings` as further lines of configuration.
  explicit Broker(const Scratch& scratch, std::string_view settings = {});

  void start();
  void stop();
  void kill();

  std::uint16_t port() const { return port_; }
  // Without TLS.
  std::string url() const;
  // What it has logged since it last started.
  std::string log() const;

 private:
  std::uint16_t port_;
  Path config_;
  std::optional<Process> process_;
};

}  // namespace redtag::testing
