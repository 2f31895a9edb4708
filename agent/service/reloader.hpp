#pragma once

#include <functional>
#include <string>

#include "agent/station/station.hpp"
#include "platform/loop/event_loop.hpp"
#include "platform/systemd.hpp"

namespace redtag {

// Returns `fresh`, or throws if it changes what only a restart can.
Config reloaded(const Config& old, Config fresh);

// Reads the configuration again on SIGHUP. A bad one changes nothing, and `status` says why.
class Reloader {
 public:
  // `refresh_doors` runs once the station has the new configuration.
  Reloader(EventLoop& loop, Station& station, const ServiceManager& manager,
           std::function<Config()> load_config, Callback refresh_doors);

 private:
  void reload();
  void adopt(Config config);

  Station& station_;
  const ServiceManager& manager_;
  std::function<Config()> load_config_;
  Callback refresh_doors_;
  std::string problem_;
};

}  // namespace redtag
