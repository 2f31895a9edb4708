#pragma once

#include <functional>
#include <string>

#include "hub/core/command_keys.hpp"
#include "hub/database/database.hpp"
#include "platform/clock.hpp"
#include "platform/json_writer.hpp"

namespace redtag::hub {

// What every operation works on. For one thread.
struct Hub {
  // Throws Fault::usage unless `init` has been run there.
  Hub(const Path& root, const Clock& time_source);

  Folder folder;
  const Clock& clock;
  CommandKeys keys;
  Database database;
};

// Adds the members of one JSON object.
using Fill = std::function<void(JsonWriter&)>;
// Takes one row of an answer.
using Rows = std::function<void(const Fill&)>;

// It may lose the message: whatever matters is sent again.
using Publish = std::function<void(const std::string& topic, std::string payload)>;

// Throws Fault::usage unless it has a name and, if that is needed, a reason.
void require_signature(const Signature& signature, bool needs_reason);

}  // namespace redtag::hub
