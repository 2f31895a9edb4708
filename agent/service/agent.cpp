#include "agent/service/agent.hpp"

#include <csignal>

#include "agent/api/socket_api.hpp"
#include "agent/api/store_lock.hpp"
#include "agent/link/link.hpp"
#include "agent/service/housekeeper.hpp"
#include "agent/service/page_keeper.hpp"

namespace redtag {

void run_agent(const std::function<Config()>& load_config) {
  const Config config = load_config();
  make_folder(config.data);
  const StoreLock lock(config.data);
  if (lock.agent()) fail(Fault::refused, "an agent is already running on {}", config.data.native());

  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  EventLoop loop;
  loop.on_signal(SIGTERM, [&] { loop.stop(); });
  loop.on_signal(SIGINT, [&] { loop.stop(); });

  Station station(config, system_clock());
  const Housekeeper housekeeper(loop, station);
  station.write([](Desk&) {});
  const PageKeeper page_keeper(loop, station);
  CommitQueue commits(loop, station);
  const SocketApi api(loop, station, commits);
  Link link(loop, station);

  log(LogLevel::info, "agent.started", fmt::format("serving {}", config.data.native()));
  loop.run();
  log(LogLevel::info, "agent.stopped", "stopped");
}

}  // namespace redtag
