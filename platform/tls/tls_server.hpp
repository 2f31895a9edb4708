#pragma once

#include <memory>
#include <string>

#include "platform/files.hpp"
#include "platform/http/cipher.hpp"

struct ssl_ctx_st;

namespace redtag {

// The server's side of TLS 1.2 and later. It is OpenSSL, because mbedTLS 2.28 has no TLS 1.3.
class TlsServer {
 public:
  // Both are PEM; `certificate` may be a chain. Throws Fault::usage if they cannot be used.
  TlsServer(const Path& certificate, const Path& key);

  std::unique_ptr<Cipher> accept() const;
  // Whether the certificate is for this name or address.
  bool is_for(const std::string& host) const;

 private:
  std::shared_ptr<ssl_ctx_st> context_;
};

}  // namespace redtag
