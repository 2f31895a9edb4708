#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace redtag {

// TLS on one connection, as bytes in and bytes out. It is an interface so that a program which
// serves only a local socket links none of it.
class Cipher {
 public:
  virtual ~Cipher() = default;

  // The plain text that these bytes complete. Nothing once the peer has closed or broken the rules.
  virtual std::optional<std::string> open(std::string_view received) = 0;
  // What to send for `plain`, after whatever the handshake has to say.
  virtual std::string seal(std::string_view plain) = 0;
};

using MakeCipher = std::function<std::unique_ptr<Cipher>()>;

}  // namespace redtag
