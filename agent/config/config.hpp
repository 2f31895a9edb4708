#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "agent/config/scanner_config.hpp"
#include "agent/formats/format_options.hpp"
#include "agent/protocol/policy.hpp"
#include "agent/rules/rule_set.hpp"
#include "platform/files.hpp"
#include "platform/log.hpp"

namespace redtag {

// What `status` says of the link when there is no `mqtt.url`.
constexpr std::string_view kNoBroker = "no broker is configured";

struct MqttConfig {
  std::string url;
  Path ca;
  Path certificate;
  // Signs what the station sends, so it is needed even without TLS.
  Path key;
  // The hub's public key, which signs acks and commands.
  Path command_key;
  std::chrono::seconds heartbeat{30};
};

// docs/configuration.md describes each key.
struct Config {
  std::string station_id = "unenrolled";
  Path data;
  RuleSet rules = RuleSet::basic();
  // Its rules are those above.
  FormatOptions formats;
  Policy policy;
  std::uint64_t quota_bytes = std::uint64_t{768} << 20U;
  // Not only those of quarantined and held records.
  bool keep_all_pages = false;
  LogLevel log_level = LogLevel::info;
  std::optional<MqttConfig> mqtt;
  // Empty for no TCP listener.
  std::string metrics_listen;
  InterlockConfig interlock;
  std::vector<HotFolderConfig> hot_folders;
};

enum class ConfigPart { all, data_folder };

// Reads `file` or, if that is empty, $REDTAG_CONFIG or the system's file where there is one.
// `data` overrides the data folder. Every failure is Fault::usage and names the file and the key.
Config load_config(const Path& file, const Path& data, ConfigPart part = ConfigPart::all);

// The name of a shipped rule set serves as `file`. Every failure is Fault::usage and names the
// file.
RuleSet load_rules(const Path& file, const Path& data);
// With the site lists of that data folder.
RuleSet compile_rules(std::string text, const Path& data);

}  // namespace redtag
