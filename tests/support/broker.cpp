#include "tests/support/broker.hpp"

#include <unistd.h>

#include <csignal>

#include "platform/error.hpp"
#include "tests/support/ports.hpp"

namespace redtag::testing {
namespace {

// Debian keeps it outside an ordinary user's PATH.
std::string mosquitto_program() {
  const Path debian = "/usr/sbin/mosquitto";
  return std::filesystem::exists(debian) ? debian : debian.filename();
}

std::string open_config(std::uint16_t port, std::string_view settings) {
  // Started by root it would become another user, who cannot read the test's files.
  return fmt::format("{}set_tcp_nodelay true\nallow_anonymous true\nlistener {} 127.0.0.1\n{}\n",
                     geteuid() == 0 ? "user root\n" : "", port, settings);
}

}  // namespace

Broker::Broker(Path config, std::uint16_t port) : port_(port), config_(std::move(config)) {
  start();
}

Broker::Broker(const Scratch& scratch, std::string_view settings)
    : port_(free_port()),
      config_(
          scratch.write(fmt::format("mosquitto-{}.conf", port_), open_config(port_, settings))) {
  start();
}

void Broker::start() {
  Process& process = process_.emplace(Arguments{mosquitto_program(), "-c", config_});
  const bool settled = eventually([&] { return !process.running() || connect_to_loopback(port_); });
  if (!settled || !process.running()) fail(Fault::system, "mosquitto did not start: {}", log());
}

void Broker::stop() {
  if (process_) process_->stop(SIGTERM);
}

void Broker::kill() {
  if (process_) process_->stop(SIGKILL);
}

std::string Broker::url() const { return fmt::format("tcp://127.0.0.1:{}", port_); }

std::string Broker::log() const { return process_ ? process_->err() : ""; }

}  // namespace redtag::testing
