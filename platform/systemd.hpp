#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "platform/clock.hpp"
#include "platform/files.hpp"

namespace redtag {

// The sd_notify(3) protocol. Outside a Type=notify unit it does nothing.
class ServiceManager {
 public:
  // Takes systemd's variables out of the environment, so that no child speaks for this process.
  // Make it before any thread.
  ServiceManager();

  // `state` is lines such as "READY=1". It never blocks, and a failure is only logged.
  void notify(std::string_view state) const;
  // How long systemd waits for "WATCHDOG=1" before it kills the process, if it does.
  std::optional<Milliseconds> watchdog() const { return watchdog_; }

 private:
  std::string address_;
  File socket_;
  std::optional<Milliseconds> watchdog_;
};

}  // namespace redtag
