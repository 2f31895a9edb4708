#pragma once

#include <functional>
#include <string>

#include "agent/api/client.hpp"
#include "platform/names.hpp"

namespace redtag {

enum class Health { ok, skipped, warning, failed };
constexpr auto kHealthNames = names_for<Health>("ok", "skipped", "warning", "failed");

struct Diagnosis {
  Health health{};
  std::string message{};
  // What to do about a warning or a failure.
  std::string mend{};
};

// What the checks look at, and what the earlier ones have found out.
struct Examination {
  Client& client;
  const Config& config = client.config();
  // Empty if there is no store, or it cannot be read.
  Json status{};
  bool agent_running = false;
  bool certificates_sound = false;
  bool broker_reached = false;
};

// Runs every check, in order. It makes no store, and never halts the station to try a hook.
void examine(Client& client,
             const std::function<void(std::string_view check, const Diagnosis&)>& report);

// scanner_checks.cpp
Diagnosis check_hot_folders(Examination& exam);
Diagnosis check_interlock(Examination& exam);

// link_checks.cpp
Diagnosis check_certificates(Examination& exam);
Diagnosis check_broker(Examination& exam);
Diagnosis check_hub(Examination& exam);

}  // namespace redtag
