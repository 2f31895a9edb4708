#include "agent/config/config.hpp"

#include <cstdlib>

#include "agent/config/shipped_rules.hpp"
#include "agent/lists/list_store.hpp"
#include "agent/protocol/ids.hpp"
#include "platform/http/listen_address.hpp"
#include "platform/mqtt/broker_url.hpp"

namespace redtag {
namespace {

constexpr std::size_t kMaxConfigBytes = std::size_t{1} << 20U;
constexpr std::size_t kMaxConfigValues = 10'000;
constexpr std::string_view kSystemConfig = "/etc/redtag/redtag.json";
constexpr std::string_view kSystemData = "/var/lib/redtag";
// A 32-bit process can map 1 GiB, and the quota must stay well below the map.
constexpr std::uint64_t kMaxQuotaMb = sizeof(void*) == 4 ? 768 : std::uint64_t{1} << 20U;

Path from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// It never depends on the working folder or on where the configuration is, so that a station finds
// its history again after it is enrolled.
Path default_data() {
  if (std::filesystem::exists(kSystemData)) return kSystemData;
  if (const Path state = from_environment("XDG_STATE_HOME"); state.is_absolute()) {
    return state / "redtag";
  }
  const Path home = from_environment("HOME");
  return home.empty() ? Path(kSystemData) : home / ".local/state/redtag";
}

// Whatever is wrong with a settings file, it is the administrator's to mend.
template <typename Parse>
auto parse_settings(const Path& file, std::size_t limit, Parse parse) {
  try {
    std::string text = read_file(file, limit);
    return in_context(file.native(), [&] { return parse(std::move(text)); });
  } catch (const Error& error) {
    throw Error(Fault::usage, error.what());
  }
}

Path path_in(const Json& setting, const Path& folder) {
  if (setting.text().empty()) setting.reject("must not be empty");
  return folder / setting.text();
}

MqttConfig read_mqtt(const Json& mqtt, const Path& folder) {
  mqtt.allow_only({"url", "ca", "certificate", "key", "command_key", "heartbeat_seconds"});
  const auto file = [&](std::string_view key) {
    return mqtt[key] ? path_in(mqtt[key], folder) : Path();
  };
  MqttConfig config{mqtt["url"].text_or(), file("ca"), file("certificate"), file("key"),
                    file("command_key")};
  if (mqtt["url"]) in_context("mqtt.url", [&] { check_broker_url(config.url); });
  if (const Json heartbeat = mqtt["heartbeat_seconds"]) {
    config.heartbeat = std::chrono::seconds(heartbeat.number(1, 3600));
  }
  return config;
}

Path data_folder(const Path& given, const Json& setting, const Path& folder) {
  const Path configured = setting ? path_in(setting, folder) : Path();
  if (given.empty() && configured.empty()) return std::filesystem::absolute(default_data());
  return std::filesystem::absolute(given.empty() ? configured : given);
}

bool keeps_all_pages(const Json& pages) {
  pages.allow_only({"keep"});
  const std::string keep = pages["keep"].text_or("needed");
  if (keep != "needed" && keep != "all") pages["keep"].reject("must be needed or all");
  return keep == "all";
}

Config read_config(const Json& settings, const Path& folder, const Path& data, ConfigPart part) {
  if (!settings.is_object()) settings.reject("must be an object");
  settings.allow_only({"station_id", "data", "rules", "halt", "poison_limit", "store", "log_level",
                       "formats", "pages", "metrics", "interlock", "hot_folders", "mqtt"});
  settings["store"].allow_only({"max_mb"});

  Config config;
  config.station_id = settings["station_id"].text_or(config.station_id);
  if (!is_station_id(config.station_id)) {
    settings["station_id"].reject(
        "must be 1 to 64 letters, digits, '.', '_' or '-', and start with a letter or digit");
  }
  config.data = data_folder(data, settings["data"], folder);
  if (part == ConfigPart::data_folder) return config;
  if (settings["rules"]) {
    const Path rules =
        path_in(settings["rules"], shipped_rules(settings["rules"].text()) ? Path() : folder);
    config.rules = in_context("rules", [&] { return load_rules(rules, config.data); });
  }
  config.formats = read_format_options(settings["formats"], [&](const std::string& name) {
    return read_file(folder / name, kMaxConfigBytes);
  });
  config.formats.rules = config.rules;
  config.policy = config.policy.with(settings);
  if (const Json max_mb = settings["store"]["max_mb"]) {
    config.quota_bytes = max_mb.number(1, kMaxQuotaMb) << 20U;
  }
  config.keep_all_pages = keeps_all_pages(settings["pages"]);
  config.interlock = read_interlock(settings["interlock"], folder);
  config.hot_folders = read_hot_folders(settings["hot_folders"], folder, config.data);
  config.log_level = log_level_named(settings["log_level"].text_or("info"));
  settings["metrics"].allow_only({"listen"});
  if (const Json listen = settings["metrics"]["listen"]) {
    config.metrics_listen = listen.text();
    in_context("metrics.listen", [&] { check_listen_address(config.metrics_listen); });
  }
  if (settings["mqtt"]) config.mqtt = read_mqtt(settings["mqtt"], folder);
  return config;
}

}  // namespace

Config load_config(const Path& file, const Path& data, ConfigPart part) {
  Path chosen = file.empty() ? from_environment("REDTAG_CONFIG") : file;
  if (chosen.empty() && std::filesystem::exists(kSystemConfig)) chosen = kSystemConfig;

  if (chosen.empty()) return read_config(Json::parse("{}"), {}, data, part);
  return parse_settings(chosen, kMaxConfigBytes, [&](const std::string& text) {
    return read_config(Json::parse(text, Fault::usage, kMaxConfigValues), chosen.parent_path(),
                       data, part);
  });
}

RuleSet compile_rules(std::string text, const Path& data) {
  const ListStore lists(data);
  return RuleSet::compile(std::move(text), &lists);
}

RuleSet load_rules(const Path& file, const Path& data) {
  if (const auto text = shipped_rules(file.native()))
    return compile_rules(std::string(*text), data);
  return parse_settings(file, kMaxRuleSetBytes,
                        [&](std::string text) { return compile_rules(std::move(text), data); });
}

}  // namespace redtag
