#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "hub/core/folder.hpp"

// The files with which Mosquitto serves a hub and its stations.
namespace redtag::hub {

// It listens on every interface, unless `host` is this machine's loopback.
std::string mosquitto_config(const Folder& folder, const std::string& host, std::uint16_t port);
std::string mosquitto_acl(std::span<const std::string> revoked);

}  // namespace redtag::hub
