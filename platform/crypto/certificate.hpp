#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/clock.hpp"
#include "platform/crypto/keys.hpp"

struct mbedtls_x509_crt;

namespace redtag {

struct CertificateRequest {
  enum class Use { authority, server, client };

  Use use = Use::client;
  std::string common_name{};
  // For a server: the DNS names and IP addresses under which clients reach it.
  std::vector<std::string> hosts{};
  Time not_before{};
  Time not_after{};
};

// An X.509 certificate. Text that is not one is Fault::usage. Copies share it.
class Certificate {
 public:
  // Of a chain, the first; `pem` still gives them all.
  static Certificate from_pem(std::string_view pem);
  static Certificate from_file(const Path& path);

  static Certificate self_signed(const CertificateRequest& request, const PrivateKey& key);
  // This certificate must be an authority's, with `own_key` its key.
  Certificate issue(const CertificateRequest& request, const PublicKey& subject_key,
                    const PrivateKey& own_key) const;

  // Certificates only, whatever else stood in the text that it was read from.
  std::string pem() const;
  // Empty if it has none.
  std::string common_name() const;
  // Throws Fault::usage unless it is a P-256 key.
  PublicKey public_key() const;
  Time not_before() const;
  Time not_after() const;
  // Whether its chain leads to one of the certificates in `authority`. Dates are not looked at,
  // because a station's clock may be wrong.
  bool signed_by(const Certificate& authority) const;

 private:
  explicit Certificate(std::shared_ptr<mbedtls_x509_crt> chain) : chain_(std::move(chain)) {}
  static Certificate write(const CertificateRequest& request, const PublicKey& subject_key,
                           std::string_view issuer, const PrivateKey& issuer_key);

  std::shared_ptr<mbedtls_x509_crt> chain_;
};

// How long before a certificate ends that is warned of.
constexpr std::chrono::days kExpiryNotice{31};
// "the certificate expires on 2031-01-02", if that is near or past.
std::optional<std::string> expiry_warning(Time end, Time now);

}  // namespace redtag
