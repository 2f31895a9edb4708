#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "platform/files.hpp"

namespace redtag::hub {

// The only code that sees libcurl.
struct Webhook {
  std::string url{};
  // Sent as a bearer token, unless empty.
  std::string token{};
  // The authority to trust in place of the system's, unless empty.
  Path ca{};

  // Whether it is https, or http that never leaves this machine.
  static bool is_safe_url(const std::string& url);

  // Waits up to ten seconds, or until `stop`. Returns what went wrong unless the answer was 2xx;
  // never the address, whose path is often a secret. It follows no redirect and uses no proxy.
  std::optional<std::string> post(std::string_view json, const std::stop_token& stop) const;
};

}  // namespace redtag::hub
