#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace redtag {

enum class LogLevel { debug, info, warning, error };

std::string_view name_of(LogLevel level);
// Throws Fault::usage for a name that is not a level.
LogLevel log_level_named(std::string_view name);

void set_log_level(LogLevel least);

// Writes one JSON line to standard error. `event` is a stable id such as "link.connected". Each id
// gets ten lines in ten seconds; the next line written says how many were left out.
void log(LogLevel level, std::string_view event, std::string_view message);

// The last hundred lines written, oldest first.
std::vector<std::string> recent_log();

}  // namespace redtag
