#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "agent/config/config.hpp"
#include "agent/station/desk.hpp"
#include "platform/crypto/certificate.hpp"

// The station's keys and certificate: those that enrolment gave, and those that the hub has sent
// since. What the hub sends is kept in the store, because the configuration may be read-only.
namespace redtag {

// These throw Fault::usage, naming the setting, if the station is not enrolled.
PrivateKey station_key(const Config& config);
// The keys that may sign acks and commands: one, or during a change the old and then the new.
std::vector<PublicKey> trusted_keys(Desk& desk, const Config& config);

// `keys` are trusted from now on, until the configuration names another key.
void set_trusted_keys(Desk& desk, const Config& config, const std::vector<PublicKey>& keys);

// Throws Fault::refused unless it is this station's, for its key, from its authority, and lasts
// longer than the one in use.
void set_certificate(Desk& desk, const Config& config, std::string_view pem);
// The certificate that the hub sent, if it outlasts the configured one.
std::optional<Certificate> renewed_certificate(Desk& desk, const Config& config);
bool outlasts_configured(const Certificate& sent, const Config& config);
// When the certificate in use ends, if there is one that can be read.
std::optional<Time> certificate_end(Desk& desk, const Config& config);

}  // namespace redtag
