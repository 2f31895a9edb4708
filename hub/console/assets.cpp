#include "hub/console/routes.hpp"

namespace redtag::embedded {
std::map<std::string_view, std::string_view> console_assets();
}

namespace redtag::hub {

std::optional<HttpResponse> asset_at(std::string_view path) {
  static const auto kAssets = embedded::console_assets();
  static const std::map<std::string_view, std::string_view> kTypes{
      {".css", "text/css; charset=utf-8"},       {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"}, {".svg", "image/svg+xml"},
      {".yaml", "text/plain; charset=utf-8"},
  };
  const auto asset = kAssets.find(path == "/" ? "/index.html" : path);
  if (asset == kAssets.end()) return std::nullopt;
  const auto [name, bytes] = *asset;
  return HttpResponse{.content_type = kTypes.at(name.substr(name.rfind('.'))),
                      .body = std::string(bytes)};
}

}  // namespace redtag::hub
