#include "agent/service/reloader.hpp"

#include <csignal>

#include "agent/station/spare_lists.hpp"

namespace redtag {

Config reloaded(const Config& old, Config fresh) {
  if (fresh.data != old.data) fail(Fault::usage, "data changes only with a restart");
  return fresh;
}

Reloader::Reloader(EventLoop& loop, Station& station, const ServiceManager& manager,
                   std::function<Config()> load_config, Callback refresh_doors)
    : station_(station),
      manager_(manager),
      load_config_(std::move(load_config)),
      refresh_doors_(std::move(refresh_doors)) {
  loop.on_signal(SIGHUP, [this] { reload(); });
  station_.reporters().emplace_back(
      [this](JsonWriter& json) { json.text_if_any("reload_problem", problem_); });
}

void Reloader::reload() {
  manager_.notify(fmt::format("RELOADING=1\nMONOTONIC_USEC={}",
                              std::chrono::microseconds(system_clock().uptime()).count()));
  try {
    adopt(load_config_());
    problem_.clear();
    log(LogLevel::info, "agent.reloaded", "the new configuration is in force");
  } catch (const std::exception& failure) {
    problem_ = fmt::format("the old configuration stays in force: {}", failure.what());
    log(LogLevel::error, "agent.reload_failed", problem_);
  }
  manager_.notify("READY=1");
}

void Reloader::adopt(Config config) {
  const Config old = station_.config();
  station_.reconfigure(reloaded(old, std::move(config)));
  try {
    station_.write([&](Desk& desk) { free_spare_lists(desk, station_.config()); });
  } catch (const std::exception&) {
    station_.reconfigure(old);
    throw;
  }
  refresh_doors_();
}

}  // namespace redtag
