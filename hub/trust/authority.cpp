#include "hub/trust/authority.hpp"

#include "hub/commands/trail.hpp"
#include "hub/trust/broker_config.hpp"
#include "platform/folder_owner.hpp"
#include "platform/mqtt/broker_url.hpp"

namespace redtag::hub {
namespace {

using Use = CertificateRequest::Use;

constexpr std::uint64_t kAuthorityDays = 14'610;

// It starts a day early, for clocks that are a little behind.
CertificateRequest dated(CertificateRequest request, Time now, std::uint64_t days) {
  if (days == 0 || days > kAuthorityDays) {
    fail(Fault::usage, "a certificate lasts from 1 to {}", counted(kAuthorityDays, "day"));
  }
  request.not_before = now - std::chrono::days(1);
  request.not_after = now + std::chrono::days(days);
  return request;
}

void issue_own_certificates(const Folder& folder, const Settings& settings, Time now,
                            std::uint64_t days) {
  const auto issue = [&](std::string_view whose, const CertificateRequest& request) {
    const PublicKey key = PrivateKey::from_file(folder.key(whose)).public_key();
    folder.write(folder.certificate(whose),
                 issue_certificate(folder, request, key, now, days).pem(), kPublicFile);
  };
  issue("hub", {Use::client, std::string(kHubName)});
  issue("broker", {Use::server, "redtag broker", settings.hosts});
}

void make_authority(const Folder& folder, const Settings& settings, Time now) {
  for (const std::string_view whose : {"ca", "hub", "broker"}) {
    folder.write(folder.key(whose), PrivateKey::generate().pem(), kPrivateFile);
  }
  // Two hubs' authorities must not share a name.
  const CertificateRequest request{Use::authority, "redtag authority " + to_hex(random_bytes(4))};
  const Certificate authority = Certificate::self_signed(
      dated(request, now, kAuthorityDays), PrivateKey::from_file(folder.authority_key()));
  folder.write(folder.certificate("ca"), authority.pem(), kPublicFile);
  issue_own_certificates(folder, settings, now, kDefaultCertificateDays);
}

// The hub's key is for TLS alone, so it may be of any kind that the broker takes.
void copy_site_certificates(const Folder& folder, const InitOptions& options) {
  if (options.ca.empty() || options.certificate.empty() || options.key.empty()) {
    fail(Fault::usage, "a site's own certificates need all of --ca, --certificate and --key");
  }
  const std::string authority = Certificate::from_file(options.ca).pem();
  const std::string certificate = Certificate::from_file(options.certificate).pem();
  folder.write(folder.key("hub"), read_file(options.key, std::size_t{1} << 20U), kPrivateFile);
  folder.write(folder.certificate("ca"), authority, kPublicFile);
  folder.write(folder.certificate("hub"), certificate, kPublicFile);
}

std::string url_for(const std::string& host, std::uint16_t port) {
  const bool ipv6 = host.find(':') != std::string::npos;
  return fmt::format("ssl://{}:{}", ipv6 ? '[' + host + ']' : host, port);
}

Settings settings_for(const InitOptions& options) {
  if (options.url.empty() == options.hosts.empty()) {
    fail(Fault::usage, "name the broker with either --host or --url");
  }
  if (!options.url.empty()) return {options.url, {check_broker_url(options.url).host}};
  for (const std::string& host : options.hosts) check_broker_url(url_for(host, options.port));
  return {url_for(options.hosts.front(), options.port), options.hosts};
}

}  // namespace

void init_hub(const Path& root, const InitOptions& options, const Clock& clock,
              const Signature& signature) {
  const Folder folder{std::filesystem::absolute(root).lexically_normal()};
  const Settings settings = settings_for(options);
  require_signature(signature, false);
  if (std::filesystem::exists(folder.settings()) || std::filesystem::exists(folder.database())) {
    fail(Fault::refused, "{} already holds a hub; nothing was changed", root.string());
  }
  if (folder.root.string().find_first_of("\r\n") != std::string::npos) {
    fail(Fault::usage, "Mosquitto cannot read a folder whose name has a line end");
  }

  make_folder(folder.root);
  if (options.ca.empty() && options.certificate.empty() && options.key.empty()) {
    if (std::filesystem::exists(folder.authority_key())) {
      fail(Fault::refused, "{} is in the way; nothing was changed",
           folder.authority_key().string());
    }
    const BrokerUrl broker = check_broker_url(settings.url);
    make_authority(folder, settings, clock.now());
    folder.write(folder.broker_acl(), mosquitto_acl({}));
    folder.write(folder.broker_config(), mosquitto_config(folder, broker.host, broker.port));
  } else {
    copy_site_certificates(folder, options);
  }
  const PublicKey command_key = CommandKeys(folder).add();
  settings.write(folder);
  const AsFolderOwner owner(folder.root);
  Database::create(folder.database());

  Hub hub(folder.root, clock);
  Trail::write(hub, [&](Trail& trail) {
    trail.note("initialised", signature, [&](JsonWriter& json) {
      json.text("url", settings.url).text("command_key", command_key.id());
    });
  });
}

Certificate issue_certificate(const Folder& folder, CertificateRequest request,
                              const PublicKey& key, Time now, std::uint64_t days) {
  if (!std::filesystem::exists(folder.authority_key())) {
    fail(Fault::usage, "this hub has no authority of its own; give the site's --certificate");
  }
  return Certificate::from_file(folder.certificate("ca"))
      .issue(dated(std::move(request), now, days), key,
             PrivateKey::from_file(folder.authority_key()));
}

void renew_own_certificates(Hub& hub, std::uint64_t days, const Signature& signature) {
  if (!std::filesystem::exists(hub.folder.authority_key())) {
    fail(Fault::usage, "this hub has no authority of its own; replace {} by hand",
         hub.folder.certificate("hub").string());
  }
  Trail::write(hub, [&](Trail& trail) {
    trail.note("certificates_renewed", signature,
               [&](JsonWriter& json) { json.number("days", days); });
    issue_own_certificates(hub.folder, Settings::read(hub.folder), hub.clock.now(), days);
  });
}

std::vector<std::string> certificate_warnings(const Hub& hub) {
  std::vector<std::string> warnings;
  for (const std::string_view whose : {"ca", "hub", "broker"}) {
    const Path file = hub.folder.certificate(whose);
    if (!std::filesystem::exists(file)) continue;
    if (const auto warning =
            expiry_warning(Certificate::from_file(file).not_after(), hub.clock.now())) {
      warnings.push_back(fmt::format("{}: {}; see `renew`", file.string(), *warning));
    }
  }
  return warnings;
}

}  // namespace redtag::hub
