#pragma once

#include <optional>

#include "hub/core/hub.hpp"
#include "platform/crypto/certificate.hpp"

// Making a hub, and the certificates that it issues.
namespace redtag::hub {

constexpr std::uint64_t kDefaultCertificateDays = 1826;

struct InitOptions {
  // The names and addresses of the broker. Stations are told the first.
  std::vector<std::string> hosts{};
  std::uint16_t port = 8883;
  // For a site's own broker, in place of the two above.
  std::string url{};
  // For a site's own certificates: its authority, and the hub's certificate and key. All or none.
  Path ca{};
  Path certificate{};
  Path key{};
};

// Refuses a folder that holds a hub.
void init_hub(const Path& root, const InitOptions& options, const Clock& clock,
              const Signature& signature);

// Throws Fault::usage where the site has its own authority.
Certificate issue_certificate(const Folder& folder, CertificateRequest request,
                              const PublicKey& key, Time now, std::uint64_t days);

// New certificates for the hub and its broker, with the keys that they have.
void renew_own_certificates(Hub& hub, std::uint64_t days, const Signature& signature);

// Expiry warnings for the hub's own certificate, the broker's and the authority's.
std::vector<std::string> certificate_warnings(const Hub& hub);

}  // namespace redtag::hub
