#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "agent/config/scanner_config.hpp"
#include "platform/shared_folder.hpp"

// What the names in a hot folder mean. A name is relative to it: "a.json" or "done/a.json".
namespace redtag::hotfolder {

constexpr std::string_view kDone = "done/";
constexpr std::string_view kRefused = "refused/";
constexpr std::string_view kReceipt = ".receipt";
constexpr std::string_view kReason = ".reason";

enum class Role { records, image, marker, ignored };

Role role_of(const HotFolderConfig& folder, const std::string& name);
bool has_record_extension(const std::string& name);
// Whether it is in done/ or refused/.
bool is_shelved(std::string_view name);
std::string without_extension(const std::string& name);

// An image or a marker that goes with a file of records.
struct Companion {
  std::string name;
  FileStamp stamp;

  bool operator==(const Companion&) const = default;
  static auto fields(auto& self) { return std::tie(self.name, self.stamp); }
};

std::optional<Companion> image_for(const HotFolderConfig& folder, const std::string& name);
std::optional<Companion> marker_for(const HotFolderConfig& folder, const std::string& name);
// The names that a file which goes with this companion would usually have.
std::vector<std::string> records_names_for(const std::string& companion);

}  // namespace redtag::hotfolder
