#pragma once

#include <memory>
#include <optional>
#include <string>

#include "hub/core/folder.hpp"
#include "platform/clock.hpp"

namespace redtag::hub {

struct ConsoleOptions {
  // HOST:PORT. Empty is the usual port on loopback, or a free one if that is taken.
  std::string listen{};
  // Both or neither. Off loopback, both.
  Path certificate{};
  Path key{};
};

// Serves the pages and their API until it is destroyed. It has its own threads and its own
// connections to the database, so that no request holds up the stations.
class Console {
 public:
  Console(const Folder& folder, const Clock& clock, const ConsoleOptions& options);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  const std::string& url() const;

 private:
  class Server;
  std::unique_ptr<Server> server_;
};

// Nothing unless a console is being served from that folder now.
std::optional<std::string> console_url(const Folder& folder);

}  // namespace redtag::hub
