#include "agent/hotfolder/names.hpp"

#include <algorithm>
#include <cctype>

#include "platform/text.hpp"

namespace redtag::hotfolder {
namespace {

using Words = std::vector<std::string>;

const Words& record_extensions() {
  static const Words all{".json", ".jsonl", ".ndjson", ".csv", ".tsv"};
  return all;
}

const Words& image_extensions() {
  static const Words all{".png", ".tif", ".tiff", ".jpg", ".jpeg", ".pdf"};
  return all;
}

Words marker_extensions(const HotFolderConfig& folder) {
  return folder.marker.empty() ? Words{".done", ".ready"} : Words{folder.marker};
}

std::string extension_of(const std::string& name) {
  return lower_case(Path(name).extension().native());
}

bool has_extension(const std::string& name, const Words& extensions) {
  return std::ranges::any_of(extensions, [extension = extension_of(name)](const std::string& each) {
    return lower_case(each) == extension;
  });
}

bool is_temporary(const std::string& name) {
  static const Words extensions{".tmp",      ".temp",       ".part", ".partial",
                                ".filepart", ".crdownload", ".swp",  ".lock"};
  const std::string base = lower_case(Path(name).filename().native());
  return base.starts_with('.') || base.starts_with('~') || base.ends_with('~') ||
         has_extension(base, extensions) || has_extension(without_extension(base), extensions) ||
         base == "thumbs.db" || base == "desktop.ini";
}

// Each extension as given and in capitals.
void add_spellings(Words& names, const std::string& stem, const Words& extensions) {
  for (std::string extension : extensions) {
    names.push_back(stem + extension);
    for (std::size_t index = 1; index < extension.size(); ++index) {
      extension[index] =
          static_cast<char>(std::toupper(static_cast<unsigned char>(extension[index])));
    }
    names.push_back(stem + extension);
  }
}

std::optional<Companion> first_file_of(const HotFolderConfig& folder, const Words& names) {
  for (const std::string& name : names) {
    const auto stamp = stamp_of(folder.path / name);
    if (stamp && stamp->kind == FileStamp::Kind::file) return Companion{name, *stamp};
  }
  return std::nullopt;
}

}  // namespace

Role role_of(const HotFolderConfig& folder, const std::string& name) {
  if (has_extension(name, marker_extensions(folder))) return Role::marker;
  if (is_temporary(name) || name.ends_with(kReceipt) || name.ends_with(kReason))
    return Role::ignored;
  return has_extension(name, image_extensions()) ? Role::image : Role::records;
}

bool has_record_extension(const std::string& name) {
  return has_extension(name, record_extensions());
}

bool is_shelved(std::string_view name) { return name.find('/') != std::string_view::npos; }

std::string without_extension(const std::string& name) { return Path(name).replace_extension(); }

std::optional<Companion> image_for(const HotFolderConfig& folder, const std::string& name) {
  const std::string stem = without_extension(name);
  Words names;
  // As in card.png.json.
  if (has_extension(stem, image_extensions())) names.push_back(stem);
  add_spellings(names, stem, image_extensions());
  return first_file_of(folder, names);
}

std::optional<Companion> marker_for(const HotFolderConfig& folder, const std::string& name) {
  Words names;
  add_spellings(names, name, marker_extensions(folder));
  add_spellings(names, without_extension(name), marker_extensions(folder));
  return first_file_of(folder, names);
}

std::vector<std::string> records_names_for(const std::string& companion) {
  const std::string stem = without_extension(companion);
  if (has_record_extension(stem)) return {stem};
  Words names;
  add_spellings(names, stem, record_extensions());
  add_spellings(names, companion, record_extensions());
  return names;
}

}  // namespace redtag::hotfolder
