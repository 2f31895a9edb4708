#include "agent/service/agent.hpp"

#include <csignal>

#include "agent/api/socket_api.hpp"
#include "agent/api/store_lock.hpp"
#include "agent/hotfolder/hot_folder.hpp"
#include "agent/interlock/interlock.hpp"
#include "agent/link/link.hpp"
#include "agent/service/housekeeper.hpp"
#include "agent/service/metrics.hpp"
#include "agent/service/page_keeper.hpp"
#include "agent/service/reloader.hpp"
#include "agent/service/watchdog.hpp"

namespace redtag {
namespace {

std::unique_ptr<Station> open_or_stop_scanner(const Config& config) {
  stop_scanner_on_crash(config);
  try {
    auto station = std::make_unique<Station>(config, system_clock());
    station->write([](Desk&) {});
    return station;
  } catch (const std::exception& failure) {
    stop_scanner_now(config, failure.what());
    throw;
  }
}

}  // namespace

void run_agent(const std::function<Config()>& load_config) {
  const ServiceManager manager;
  const Config config = load_config();
  make_folder(config.data);
  const StoreLock lock(config.data);
  if (lock.agent()) fail(Fault::refused, "an agent is already running on {}", config.data.native());

  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  EventLoop loop;
  loop.on_signal(SIGTERM, [&] { loop.stop(); });
  loop.on_signal(SIGINT, [&] { loop.stop(); });
  // Caught from here on, so that one sent during start-up waits for the Reloader.
  loop.on_signal(SIGHUP, [] {});

  const std::unique_ptr<Station> opened = open_or_stop_scanner(config);
  Station& station = *opened;
  Interlock interlock(loop, station);
  const Housekeeper housekeeper(loop, station);
  const PageKeeper page_keeper(loop, station);
  CommitQueue commits(loop, station);
  HotFolders hot_folders(loop, station, commits);
  Metrics metrics(loop, station);
  const SocketApi api(loop, station, commits, [&](const auto& request) { metrics.serve(request); });
  Link link(loop, station);
  Watchdog watchdog(loop, station, manager);
  Reloader reloader(loop, station, manager, load_config, [&] {
    interlock.refresh();
    hot_folders.refresh();
    metrics.listen();
    link.restart();
  });

  log(LogLevel::info, "agent.started", fmt::format("serving {}", config.data.native()));
  manager.notify("READY=1");
  loop.run();
  manager.notify("STOPPING=1");
  log(LogLevel::info, "agent.stopped", "stopped");
}

}  // namespace redtag
