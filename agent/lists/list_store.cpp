#include "agent/lists/list_store.hpp"

#include "platform/error.hpp"
#include "platform/folder_owner.hpp"
#include "platform/mapped_file.hpp"

namespace redtag {

std::optional<SiteLists::Held> ListStore::find(const ListHash& hash) const {
  if (!has(hash)) return std::nullopt;
  const auto mapped = std::make_shared<const MappedFile>(path_of(hash));
  return Held{.bytes = mapped->bytes(), .owner = mapped, .check_at_first_use = true};
}

// An administrator may add a list for an agent that runs as another user.
ListHash ListStore::add(std::string_view bytes) const {
  static_cast<void>(SiteList(bytes));
  const ListHash hash{sha256({bytes})};
  make_folder(path().parent_path());
  const AsFolderOwner owner(path().parent_path());
  make_folder(path(), 0775);
  replace_file(path_of(hash), bytes, 0644);
  return hash;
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
