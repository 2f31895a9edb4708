#pragma once

#include <optional>
#include <string>

#include "platform/files.hpp"

// <data>/gate, for scan scripts: the line "scan" while scanning is allowed. Anything else means
// stop, and so does a missing file.
namespace redtag {

bool gate_file_says_scan(const Path& data);
// Writes only if the file says otherwise. A failure is logged; it must not fail a halt.
void set_gate_file(const Path& data, bool scan);

// Most commands never read the damaged part of a store, so damage that one has found is written
// down for the rest. The note stands until the data file changes or passes `verify`.
void note_damage(const Path& data, std::string_view damage);
std::optional<std::string> noted_damage(const Path& data);
void forget_damage(const Path& data);

}  // namespace redtag
