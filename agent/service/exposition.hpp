#pragma once

#include <optional>
#include <string>

#include "agent/protocol/event.hpp"
#include "platform/json.hpp"
#include "platform/prometheus.hpp"

namespace redtag {

struct Ages {
  Moment now;
  std::optional<Moment> oldest_unsynced{};
  std::optional<Moment> oldest_open{};
};

// The row of `status` in Prometheus's text format (docs/monitoring.md).
std::string exposition_of(const Json& status, const Ages& ages);
// All that is known while the store is damaged.
std::string exposition_of_damage();

}  // namespace redtag
