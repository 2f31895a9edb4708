#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "platform/files.hpp"

struct mbedtls_pk_context;

// ECDSA on P-256 with SHA-256. Copies of a key share it, and mbedTLS caches tables inside it, so a
// key and its copies belong to one thread. Text that is not such a key is Fault::usage.
namespace redtag {

class PublicKey {
 public:
  static PublicKey from_pem(std::string_view pem);
  static PublicKey from_file(const Path& path);

  std::string pem() const;
  // The first 16 hex digits of the SHA-256 of the key in DER.
  std::string id() const;
  // `signature` is r and then s, 32 bytes each.
  bool verifies(std::string_view message, std::string_view signature) const;

  bool operator==(const PublicKey& other) const { return pem() == other.pem(); }

 private:
  friend class Certificate;
  friend class PrivateKey;
  explicit PublicKey(std::shared_ptr<mbedtls_pk_context> context);

  std::shared_ptr<mbedtls_pk_context> context_;
};

class PrivateKey {
 public:
  static PrivateKey generate();
  static PrivateKey from_pem(std::string_view pem);
  static PrivateKey from_file(const Path& path);

  std::string pem() const;
  PublicKey public_key() const { return PublicKey(context_); }
  // The same message always gets the same signature (RFC 6979).
  std::string sign(std::string_view message) const;

 private:
  friend class Certificate;
  explicit PrivateKey(std::shared_ptr<mbedtls_pk_context> context);

  std::shared_ptr<mbedtls_pk_context> context_;
};

}  // namespace redtag
