#pragma once

#include <string>
#include <string_view>

#include "platform/crypto/keys.hpp"

namespace redtag {

// A JSON Web Signature in compact form (RFC 7515). The algorithm is ES256 and nothing else.
class Jws {
 public:
  static std::string sign(std::string_view claims, const PrivateKey& key);

  // Borrows `token`. Throws Fault::malformed unless it has three parts.
  explicit Jws(std::string_view token);

  // "header.claims". It names the message better than the token, since anyone can turn a valid
  // ECDSA signature into a second valid one.
  std::string_view signed_part() const { return signed_part_; }
  bool signed_by(const PublicKey& key) const { return key.verifies(signed_part_, signature_); }
  // Believe them only after `signed_by`. Throws Fault::malformed if the header asks for another
  // algorithm or for an extension.
  std::string claims() const;

 private:
  std::string_view signed_part_;
  std::string signature_;
};

}  // namespace redtag
