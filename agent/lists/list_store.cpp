#include "agent/lists/list_store.hpp"

#include "platform/error.hpp"
#include "platform/folder_owner.hpp"
#include "platform/mapped_file.hpp"

namespace redtag {
namespace {

ListHash hash_of_list_file(std::string_view bytes) {
  static_cast<void>(SiteList(bytes));
  return {sha256({bytes})};
}

}  // namespace

bool ListStore::has(const ListHash& hash) const { return exists(folder_ / hash.hex()); }

bool ListStore::is_sound(const ListHash& hash) const {
  return has(hash) && sha256_of_file(folder_ / hash.hex()) == hash.digest;
}

std::optional<File> ListStore::open(const ListHash& hash) const {
  return has(hash) ? std::optional(File::for_reading(folder_ / hash.hex())) : std::nullopt;
}

std::optional<SiteLists::Held> ListStore::find(const ListHash& hash) const {
  if (!has(hash)) return std::nullopt;
  const auto mapped = std::make_shared<const MappedFile>(folder_ / hash.hex());
  return Held{.bytes = mapped->bytes(), .owner = mapped, .check_at_first_use = true};
}

// An administrator may add a list for an agent that runs as another user.
ListHash ListStore::add(std::string_view bytes) const {
  const ListHash hash = hash_of_list_file(bytes);
  make_folder(folder_.parent_path());
  const AsFolderOwner owner(folder_.parent_path());
  make_folder(folder_, 0775);
  replace_file(folder_ / hash.hex(), bytes, 0644);
  return hash;
}

void ListStore::adopt(const ListHash& hash, const Path& file) const {
  if (hash_of_list_file(MappedFile(file).bytes()) != hash) {
    fail(Fault::malformed, "the list {} does not have that hash", hash.hex());
  }
  File::for_reading(file).sync();
  make_folder(folder_, 0775);
  std::filesystem::rename(file, folder_ / hash.hex());
  sync_folder(folder_);
}

std::string read_site_list(const File& source, std::string_view column) {
  constexpr std::size_t kMaxSourceBytes = std::size_t{512} << 20U;
  const std::string text = source.read(kMaxSourceBytes + 1);
  if (text.size() > kMaxSourceBytes) {
    fail(Fault::refused, "{} is larger than 512 MiB", source.name());
  }
  return in_context(source.name(), [&] { return build_site_list(text, column); });
}

}  // namespace redtag
