#include "agent/station/credentials.hpp"

namespace redtag {
namespace {

constexpr std::string_view kTrustNote = "trusted-keys";
constexpr std::string_view kCertificateNote = "certificate";

struct Trust {
  // The configured key that these replace. Enrolling at another hub makes the note void.
  std::string enrolled_with;
  std::vector<std::string> pems;

  static auto fields(auto& self) { return std::tie(self.enrolled_with, self.pems); }
};

template <typename Credential>
Credential configured(const Config& config, Path MqttConfig::*file, std::string_view setting) {
  if (!config.mqtt || ((*config.mqtt).*file).empty()) {
    fail(Fault::usage, "mqtt.{} is not set; `redtag-hub enroll` makes the configuration", setting);
  }
  return Credential::from_file((*config.mqtt).*file);
}

PublicKey configured_command_key(const Config& config) {
  return configured<PublicKey>(config, &MqttConfig::command_key, "command_key");
}

Certificate configured_certificate(const Config& config) {
  return configured<Certificate>(config, &MqttConfig::certificate, "certificate");
}

}  // namespace

PrivateKey station_key(const Config& config) {
  return configured<PrivateKey>(config, &MqttConfig::key, "key");
}

std::vector<PublicKey> trusted_keys(Desk& desk, const Config& config) {
  const PublicKey enrolled = configured_command_key(config);
  const auto trust = desk.store.note<Trust>(kTrustNote);
  if (!trust || trust->enrolled_with != enrolled.id()) return {enrolled};
  std::vector<PublicKey> keys;
  for (const std::string& pem : trust->pems) keys.push_back(PublicKey::from_pem(pem));
  return keys;
}

void set_trusted_keys(Desk& desk, const Config& config, const std::vector<PublicKey>& keys) {
  Trust trust{configured_command_key(config).id(), {}};
  for (const PublicKey& key : keys) trust.pems.push_back(key.pem());
  desk.store.set_note(kTrustNote, trust);
}

void set_certificate(Desk& desk, const Config& config, std::string_view pem) {
  const Certificate certificate = Certificate::from_pem(pem);
  const auto require = [](bool holds, std::string_view complaint) {
    if (!holds) fail(Fault::refused, "the certificate {}", complaint);
  };
  require(certificate.common_name() == config.station_id, "names another station");
  require(certificate.public_key() == station_key(config).public_key(), "is for another key");
  require(certificate.signed_by(configured<Certificate>(config, &MqttConfig::ca, "ca")),
          "is not from this station's authority");
  require(certificate.not_after() >= certificate_end(desk, config).value_or(Time{}),
          "ends before the one in use");
  desk.store.set_note(kCertificateNote, certificate.pem());
}

std::optional<Certificate> renewed_certificate(Desk& desk, const Config& config) {
  const auto pem = desk.store.note<std::string>(kCertificateNote);
  if (!pem) return std::nullopt;
  const Certificate sent = Certificate::from_pem(*pem);
  return outlasts_configured(sent, config) ? std::optional(sent) : std::nullopt;
}

bool outlasts_configured(const Certificate& sent, const Config& config) {
  const Certificate enrolled = configured_certificate(config);
  return sent.public_key() == enrolled.public_key() && sent.not_after() >= enrolled.not_after();
}

std::optional<Time> certificate_end(Desk& desk, const Config& config) {
  if (!config.mqtt || config.mqtt->certificate.empty()) return std::nullopt;
  try {
    const auto renewed = renewed_certificate(desk, config);
    return renewed ? renewed->not_after() : configured_certificate(config).not_after();
  } catch (const Error& error) {
    // The link says what is wrong with the file, and the status must not fail over it.
    if (error.fault() == Fault::damaged) throw;
    return std::nullopt;
  }
}

}  // namespace redtag
