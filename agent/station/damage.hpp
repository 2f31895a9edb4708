#pragma once

#include <optional>
#include <string>

#include "platform/files.hpp"

// Most commands never read the damaged part of a store, so damage that one has found is written
// down for the rest. The note stands until the data file changes or passes `verify`, and while it
// stands nothing is written to the store.
namespace redtag {

// The finding, and what to do about it.
std::string with_advice(std::string_view finding);
// Closes the gate too. Returns the finding with its advice.
std::string note_damage(const Path& data, std::string_view finding);
std::optional<std::string> noted_damage(const Path& data);
void forget_damage(const Path& data);

// Differs once the data file has been written to or replaced.
std::string version_of_store(const Path& data);

}  // namespace redtag
