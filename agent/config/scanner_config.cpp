#include "agent/config/scanner_config.hpp"

#include <algorithm>
#include <cmath>

namespace redtag {
namespace {

constexpr std::size_t kMaxHotFolders = 64;

void read_seconds(const Json& setting, Milliseconds& duration) {
  if (setting) duration = Milliseconds(std::llround(setting.real(0.01, 86'400) * 1000));
}

std::vector<std::string> read_argument_list(const Json& setting) {
  if (setting.is_text()) {
    setting.reject(R"(must be a list such as ["systemctl", "stop", "scan"]; there is no shell)");
  }
  std::vector<std::string> arguments = setting.texts();
  if (!arguments.empty() && arguments.front().empty()) setting.reject("must name a program");
  return arguments;
}

// Two spellings of one folder compare equal.
Path resolved(const Path& folder) {
  std::error_code unreachable;
  const Path plain = absolute(folder / ".").lexically_normal();
  const Path real = weakly_canonical(plain, unreachable);
  return ((unreachable ? plain : real) / "").parent_path();
}

HotFolderConfig read_hot_folder(const Json& settings, const Path& folder) {
  settings.allow_only({"path", "format", "job", "expect_images", "marker", "settle_seconds",
                       "unfinished_seconds", "sweep_seconds"});
  HotFolderConfig config;
  if (settings["path"].text().empty()) settings["path"].reject("must not be empty");
  config.path = resolved(folder / settings["path"].text());
  if (settings["format"]) config.format = format_named(settings["format"].text());
  config.job = settings["job"].text_or();
  if (config.job.size() > 256) settings["job"].reject("has at most 256 bytes");
  config.expect_images = settings["expect_images"].flag_or();
  config.marker = settings["marker"].text_or();
  if (settings["marker"] && (config.marker.size() < 2 || config.marker.find_last_of("./") != 0 ||
                             config.marker.front() != '.')) {
    settings["marker"].reject(R"(must be an extension such as ".ready")");
  }
  read_seconds(settings["settle_seconds"], config.settle);
  read_seconds(settings["unfinished_seconds"], config.unfinished);
  read_seconds(settings["sweep_seconds"], config.sweep);
  return config;
}

}  // namespace

InterlockConfig read_interlock(const Json& settings, const Path& folder) {
  settings.allow_only({"on_halt", "on_resume", "while_scanning", "timeout_seconds", "retries"});
  InterlockConfig config{read_argument_list(settings["on_halt"]),
                         read_argument_list(settings["on_resume"]),
                         read_argument_list(settings["while_scanning"]), absolute(folder / ".")};
  read_seconds(settings["timeout_seconds"], config.timeout);
  config.retries = settings["retries"].number_or(config.retries, 0, 100);
  return config;
}

std::vector<HotFolderConfig> read_hot_folders(const Json& settings, const Path& folder,
                                              const Path& data) {
  std::vector<HotFolderConfig> all;
  for (const Json& each : settings.elements()) {
    if (all.size() == kMaxHotFolders) settings.reject("may list at most 64 folders");
    HotFolderConfig config = read_hot_folder(each, folder);
    if (config.path == resolved(data) || config.path == resolved(folder)) {
      each["path"].reject("must not be the folder of the data or of the configuration");
    }
    const auto inside = [](const Path& inner, const Path& outer) {
      return inner == outer || inner == outer / "done" || inner == outer / "refused";
    };
    if (std::ranges::any_of(all, [&](const HotFolderConfig& other) {
          return inside(config.path, other.path) || inside(other.path, config.path);
        })) {
      each["path"].reject("is given twice, or one hot folder is another's done or refused folder");
    }
    all.push_back(std::move(config));
  }
  return all;
}

}  // namespace redtag
