#pragma once

#include "hub/core/folder.hpp"
#include "hub/oversight/webhook.hpp"

namespace redtag::hub {

// The member `alerts` of hub.json.
struct AlertSettings {
  std::uint64_t silent_minutes = 15;
  std::uint64_t open_days = 7;
  std::optional<Webhook> webhook{};

  // Throws Fault::usage, naming the setting that is wrong.
  static AlertSettings read(const Folder& folder);
};

}  // namespace redtag::hub
