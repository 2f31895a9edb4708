#pragma once

#include "hub/console/console.hpp"
#include "platform/http/http_server.hpp"
#include "platform/tls/tls_server.hpp"

namespace redtag::hub {

// Where the console listens, and the names to which it answers.
class Site {
 public:
  // Throws Fault::usage, before it opens any socket, for options that are wrong or unsafe.
  Site(const Folder& folder, const ConsoleOptions& options);

  const File& socket() const { return socket_; }
  const std::string& url() const { return url_; }
  bool has_tls() const { return tls_.has_value(); }
  MakeCipher ciphers() const;
  // Whether a Host header is ours. A stranger's name that resolves to this machine is not.
  bool answers_to(std::string_view host) const;

 private:
  std::optional<TlsServer> tls_;
  File socket_;
  std::string url_;
  // Locked for as long as the address in it is good.
  File notice_;
};

}  // namespace redtag::hub
