#pragma once

#include <string>
#include <string_view>

#include "platform/files.hpp"

namespace redtag {

struct HttpAnswer {
  int status = 0;
  std::string body;
};

// Sends one request on a connected socket and waits for the whole answer. A connection that ends
// before that is Fault::system.
HttpAnswer http_post(const File& socket, std::string_view target, std::string_view body);

}  // namespace redtag
