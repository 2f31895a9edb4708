redtag_folder(hub_console USES hub_audit hub_decisions hub_oversight hub_trust http tls)

# Every file in assets/ is compiled in, with a table of them by path.
file(GLOB assets CONFIGURE_DEPENDS assets/*)
foreach(asset IN LISTS assets ITEMS ${PROJECT_SOURCE_DIR}/docs/openapi.yaml)
  cmake_path(GET asset FILENAME name)
  string(MAKE_C_IDENTIFIER console_${name} function)
  redtag_embed(hub_console ${function} ${asset})
  string(APPEND declarations "std::string_view ${function}();\n")
  string(APPEND rows "      {\"/${name}\", ${function}()},\n")
endforeach()
file(CONFIGURE OUTPUT console_assets.cpp @ONLY CONTENT [[
#include <map>
#include <string_view>
namespace redtag::embedded {
@declarations@
std::map<std::string_view, std::string_view> console_assets() {
  return {
@rows@  };
}
}  // namespace redtag::embedded
]])
target_sources(hub_console PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/console_assets.cpp)
