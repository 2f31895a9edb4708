#pragma once

#include <string_view>

#include "platform/files.hpp"

// An address to listen on is numeric: "127.0.0.1:9464", "0.0.0.0:9464" or "[::]:9464".
namespace redtag {

// Throws Fault::usage for anything else.
void check_listen_address(std::string_view address);

// It works before the network has given the machine that address.
File listen_on_address(std::string_view address);

}  // namespace redtag
