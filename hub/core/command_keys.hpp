#pragma once

#include <map>

#include "hub/core/folder.hpp"
#include "platform/crypto/keys.hpp"

namespace redtag::hub {

// The keys that sign acks and commands. None is ever deleted: a station that has been away for a
// year still trusts only an old one.
class CommandKeys {
 public:
  explicit CommandKeys(Folder folder) : folder_(std::move(folder)) {}

  // Read each time, since another process may have replaced it.
  PrivateKey newest() const { return PrivateKey::from_file(folder_.root / "command.key"); }
  // The newest, if the hub has none with that id.
  PrivateKey named(const std::string& id);
  bool has(const std::string& id) const;
  std::vector<PublicKey> all() const;
  // Makes a new newest.
  PublicKey add();

 private:
  Path kept() const { return folder_.root / "command-keys"; }

  Folder folder_;
  std::map<std::string, PrivateKey> loaded_;
};

}  // namespace redtag::hub
