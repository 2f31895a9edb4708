#include "agent/config/shipped_rules.hpp"

namespace redtag {
namespace embedded {
std::string_view basic_rules();
std::string_view part145_rules();
}  // namespace embedded

std::optional<std::string_view> shipped_rules(std::string_view name) {
  if (name == "mro-basic") return embedded::basic_rules();
  if (name == "part145") return embedded::part145_rules();
  return std::nullopt;
}

}  // namespace redtag
