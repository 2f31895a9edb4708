#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/formats/splitter.hpp"
#include "platform/clock.hpp"
#include "platform/files.hpp"
#include "platform/json.hpp"

// The settings that tie a station to its scanner. Paths are relative to `folder`.
namespace redtag {

// docs/interlock.md describes each key.
struct InterlockConfig {
  std::vector<std::string> on_halt;
  std::vector<std::string> on_resume;
  std::vector<std::string> while_scanning;
  // Where they run.
  Path folder;
  Milliseconds timeout{10'000};
  std::uint64_t retries = 3;

  bool operator==(const InterlockConfig&) const = default;
};

// docs/hot-folders.md describes each key.
struct HotFolderConfig {
  Path path;
  std::optional<Format> format;
  std::string job;
  bool expect_images = false;
  // If set, no file is finished without it.
  std::string marker;
  Milliseconds settle{2'000};
  Milliseconds unfinished{30'000};
  Milliseconds sweep{2'000};

  bool operator==(const HotFolderConfig&) const = default;
};

InterlockConfig read_interlock(const Json& settings, const Path& folder);
std::vector<HotFolderConfig> read_hot_folders(const Json& settings, const Path& folder,
                                              const Path& data);

}  // namespace redtag
