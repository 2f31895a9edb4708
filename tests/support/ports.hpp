#pragma once

#include <cstdint>

#include "platform/files.hpp"

namespace redtag::testing {

// A loopback port that nothing listens on. It stays this process's until it exits: no other test
// is given it, and the kernel gives it to no outgoing connection.
std::uint16_t free_port();

// A listening socket on 127.0.0.1.
File listen_on_loopback(std::uint16_t port);
// An empty File if nothing listens there.
File connect_to_loopback(std::uint16_t port);

}  // namespace redtag::testing
