#include "hub/core/command_keys.hpp"

#include "platform/folder_owner.hpp"

namespace redtag::hub {

PrivateKey CommandKeys::named(const std::string& id) {
  if (const auto found = loaded_.find(id); found != loaded_.end()) return found->second;
  if (!has(id)) return newest();
  return loaded_.emplace(id, PrivateKey::from_file(kept() / (id + ".key"))).first->second;
}

// The id comes from a station, so it must be hex before it may be a file name.
bool CommandKeys::has(const std::string& id) const {
  return from_hex(id) && std::filesystem::exists(kept() / (id + ".key"));
}

std::vector<PublicKey> CommandKeys::all() const {
  std::vector<PublicKey> keys;
  for (const Path& file : std::filesystem::directory_iterator(kept())) {
    if (file.extension() == ".key") keys.push_back(PrivateKey::from_file(file).public_key());
  }
  return keys;
}

PublicKey CommandKeys::add() {
  const PrivateKey key = PrivateKey::generate();
  const AsFolderOwner owner(folder_.root);
  make_folder(kept(), 0700);
  replace_file(kept() / (key.public_key().id() + ".key"), key.pem(), kPrivateFile);
  replace_file(folder_.root / "command.key", key.pem(), kPrivateFile);
  replace_file(folder_.root / "command.pub", key.public_key().pem(), kPublicFile);
  return key.public_key();
}

}  // namespace redtag::hub
