#include "agent/service/agent.hpp"

#include <csignal>

#include "agent/api/handover.hpp"
#include "agent/api/socket_api.hpp"
#include "agent/api/store_lock.hpp"
#include "agent/hotfolder/hot_folder.hpp"
#include "agent/interlock/interlock.hpp"
#include "agent/link/link.hpp"
#include "agent/service/housekeeper.hpp"
#include "agent/service/metrics.hpp"
#include "agent/service/page_keeper.hpp"
#include "agent/service/reloader.hpp"
#include "agent/service/standstill.hpp"
#include "agent/service/store_check.hpp"
#include "agent/service/watchdog.hpp"
#include "agent/station/damage.hpp"
#include "agent/station/spare_lists.hpp"
#include "platform/http/unix_socket.hpp"

namespace redtag {
namespace {

// Long enough for the request that met the damage to get its answer.
constexpr Milliseconds kBeforeStandstill{200};

// The agent serves, or stands still while its store is damaged. Each spell has a loop of its own,
// so that nothing which one has posted runs in the next.
class Agent {
 public:
  explicit Agent(const std::function<Config()>& load_config)
      : load_config_(load_config), config_(load_config()) {}

  void run();

 private:
  void serve();
  void serve(EventLoop& loop, Station& station);
  void stand_still();
  void stop_on_signals(EventLoop& loop);
  void refuse_second_agent(bool found) const;

  const ServiceManager manager_;
  const std::function<Config()>& load_config_;
  Config config_;
  bool stopping_ = false;
  std::optional<std::string> damage_;
  std::string damaged_version_;
};

void Agent::run() {
  make_folder(config_.data);
  refuse_second_agent(connect_to_unix_socket(config_.data / kSocketName).has_value());
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  // Caught from here on, so that none ends the agent between two spells.
  EventLoop never_run;
  never_run.on_signal(SIGHUP, [] {});

  while (!stopping_) {
    serve();
    if (damage_ && !stopping_) stand_still();
  }
  log(LogLevel::info, "agent.stopped", "stopped");
}

void Agent::refuse_second_agent(bool found) const {
  if (found) fail(Fault::refused, "an agent is already running on {}", config_.data.native());
}

void Agent::stop_on_signals(EventLoop& loop) {
  for (const int signal : {SIGTERM, SIGINT}) {
    loop.on_signal(signal, [this, &loop] {
      stopping_ = true;
      manager_.notify("STOPPING=1");
      loop.stop();
    });
  }
}

void Agent::serve() {
  const StoreLock lock(config_.data);
  refuse_second_agent(lock.agent().has_value());
  EventLoop loop;
  stop_on_signals(loop);
  // One that is sent during start-up waits for the Reloader.
  loop.on_signal(SIGHUP, [] {});

  damage_.reset();
  std::optional<Station> station;
  try {
    station.emplace(config_, system_clock()).write([&](Desk& desk) {
      free_spare_lists(desk, config_);
    });
    serve(loop, *station);
    config_ = station->config();
    if (station->damaged()) damage_ = station->stop_cause();
  } catch (const std::exception& failure) {
    const auto* error = dynamic_cast<const Error*>(&failure);
    if (error == nullptr || error->fault() != Fault::damaged) {
      stop_scanner_now(config_, failure.what());
      throw;
    }
    damage_ = note_damage(config_.data, failure.what());
  }
  damaged_version_ = version_of_store(config_.data);
}

void Agent::stand_still() {
  EventLoop loop;
  stop_on_signals(loop);
  bool reload = false;
  loop.on_signal(SIGHUP, [&] {
    reload = true;
    loop.stop();
  });
  {
    const Standstill standstill(loop, config_, manager_, *damage_, damaged_version_);
    manager_.notify("READY=1\nSTATUS=the store is damaged; run `redtag salvage`");
    loop.run();
    manager_.notify("STATUS=");
  }
  try {
    if (reload) config_ = reloaded(config_, load_config_());
  } catch (const std::exception& failure) {
    log(LogLevel::error, "agent.reload_failed", failure.what());
  }
}

void Agent::serve(EventLoop& loop, Station& station) {
  Timer leaving(loop);
  station.on_change([&] {
    if (station.damaged() && !leaving.pending())
      leaving.after(kBeforeStandstill, [&] { loop.stop(); });
  });
  // Before any thread, since it forks.
  StoreCheck check(loop, station);
  Interlock interlock(loop, station);
  const Housekeeper housekeeper(loop, station);
  const PageKeeper page_keeper(loop, station);
  CommitQueue commits(loop, station);
  HotFolders hot_folders(loop, station, commits);
  Metrics metrics(loop, station);
  const SocketApi api(loop, station, commits, [&](const auto& request) { metrics.serve(request); });
  Link link(loop, station);
  Watchdog watchdog(loop, station, manager_);
  Reloader reloader(loop, station, manager_, load_config_, [&] {
    interlock.refresh();
    hot_folders.refresh();
    metrics.listen();
    link.restart();
  });

  log(LogLevel::info, "agent.started", fmt::format("serving {}", config_.data.native()));
  manager_.notify("READY=1");
  loop.run();
}

}  // namespace

void run_agent(const std::function<Config()>& load_config) { Agent(load_config).run(); }

}  // namespace redtag
