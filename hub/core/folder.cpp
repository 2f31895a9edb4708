#include "hub/core/folder.hpp"

#include "platform/folder_owner.hpp"
#include "platform/json.hpp"
#include "platform/json_writer.hpp"

namespace redtag::hub {

void Folder::write(const Path& file, std::string_view bytes, mode_t mode) const {
  const AsFolderOwner owner(root);
  replace_file(file, bytes, mode);
}

Settings Settings::read(const Folder& folder) {
  const std::string text = read_file(folder.settings(), std::size_t{1} << 20U);
  return in_context(folder.settings().string(), [&] {
    const Json json = Json::parse(text, Fault::usage);
    json.allow_only({"url", "hosts", "alerts"});
    return Settings{json["url"].text(), json["hosts"].texts()};
  });
}

void Settings::write(const Folder& folder) const {
  const std::string text =
      json_object([&](JsonWriter& json) { json.text("url", url).texts("hosts", hosts); });
  folder.write(folder.settings(), text + '\n');
}

}  // namespace redtag::hub
