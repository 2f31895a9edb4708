#pragma once

#include <map>
#include <string>
#include <vector>

#include "platform/crypto/keys.hpp"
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
  Path lists() const { return root / "lists"; }
  // Page images that are still on their way. A backup needs none of them.
  Path incoming() const { return root / "incoming"; }
  // These exist only where the hub is its own certificate authority.
  Path authority_key() const { return root / "ca.key"; }
  Path broker_config() const { return root / "mosquitto.conf"; }
  Path broker_acl() const { return root / "mosquitto.acl"; }
  // "ca", "hub" or "broker".
  Path certificate(std::string_view whose) const { return root / (std::string(whose) + ".pem"); }
  Path key(std::string_view whose) const { return root / (std::string(whose) + ".key"); }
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

// The keys that sign acks and commands. None is ever deleted: a station that has been away for a
// year still trusts only an old one.
class CommandKeys {
 public:
  explicit CommandKeys(const Folder& folder) : root_(folder.root) {}

  // Read each time, since another process may have replaced it.
  PrivateKey newest() const { return PrivateKey::from_file(root_ / "command.key"); }
  // The newest, if the hub has none with that id.
  PrivateKey named(const std::string& id);
  bool has(const std::string& id) const;
  std::vector<PublicKey> all() const;
  // Makes a new newest.
  PublicKey add();

 private:
  Path kept() const { return root_ / "command-keys"; }

  Path root_;
  std::map<std::string, PrivateKey> loaded_;
};

}  // namespace redtag::hub
