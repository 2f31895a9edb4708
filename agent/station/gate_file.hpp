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

}  // namespace redtag
