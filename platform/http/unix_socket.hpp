#pragma once

#include <optional>

#include "platform/files.hpp"

namespace redtag {

// Replaces whatever socket was there. Only the owner and the group can connect.
File listen_on_unix_socket(const Path& path);

// Nothing if nobody listens there.
std::optional<File> connect_to_unix_socket(const Path& path);

}  // namespace redtag
