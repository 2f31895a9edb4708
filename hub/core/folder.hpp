#pragma once

#include <string>
#include <vector>

#include "platform/files.hpp"

namespace redtag::hub {

constexpr mode_t kPrivateFile = 0600;
constexpr mode_t kPublicFile = 0644;

// What stands where in the hub's folder (docs/hub.md).
struct Folder {
  Path root;

  Path database() const { return root / "hub.db"; }
  Path settings() const { return root / "hub.json"; }
  // Exists while the last `verify` has failed, and says why.
  Path verify_failure() const { return root / "verify.failed"; }
  Path run_lock() const { return root / "run.lock"; }
  Path pages() const { return root / "pages"; }
  // Page images that are still on their way. A backup needs none of them.
  Path incoming() const { return root / "incoming"; }
  // These exist only where the hub is its own certificate authority.
  Path authority_key() const { return root / "ca.key"; }
  Path broker_config() const { return root / "mosquitto.conf"; }
  Path broker_acl() const { return root / "mosquitto.acl"; }
  // "ca", "hub" or "broker".
  Path certificate(std::string_view whose) const { return root / (std::string(whose) + ".pem"); }
  Path key(std::string_view whose) const { return root / (std::string(whose) + ".key"); }

  // Replaces one of its files as the folder's owner would, so that the service can open what an
  // administrator's command wrote.
  void write(const Path& file, std::string_view bytes, mode_t mode = 0640) const;
};

// hub.json.
struct Settings {
  // Where the hub and its stations reach the broker.
  std::string url;
  // The names in the broker's certificate, where the hub issues it.
  std::vector<std::string> hosts;

  static Settings read(const Folder& folder);
  void write(const Folder& folder) const;
};

}  // namespace redtag::hub
