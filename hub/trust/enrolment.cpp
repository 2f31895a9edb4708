#include "hub/trust/enrolment.hpp"

#include "hub/commands/command_queue.hpp"
#include "hub/trust/broker_config.hpp"

namespace redtag::hub {
namespace {

void require_name(std::string_view what, std::string_view name) {
  if (is_station_id(name) && name != "all") return;
  fail(Fault::usage,
       "\"{}\" cannot name a {}: use 1 to 64 letters, digits, '.', '_' or '-', starting with a "
       "letter or digit, and not \"all\"",
       shortened(name, 80), what);
}

// The broker tells stations apart by the common name, and the hub by the key.
Certificate site_certificate(const Path& file, const std::string& station) {
  Certificate certificate = Certificate::from_file(file);
  in_context(file.string(), [&] { certificate.public_key(); });
  if (certificate.common_name() != station) {
    fail(Fault::usage, "{} is for \"{}\", not {}", file.string(), certificate.common_name(),
         station);
  }
  return certificate;
}

Certificate station_certificate(Hub& hub, const std::string& station, const PublicKey& key,
                                std::uint64_t days) {
  return issue_certificate(hub.folder, {CertificateRequest::Use::client, station}, key,
                           hub.clock.now(), days);
}

struct Credentials {
  Certificate certificate;
  std::optional<PrivateKey> key;
};

Credentials credentials_for(Hub& hub, const Enrolment& enrolment) {
  std::optional<PrivateKey> key;
  if (!enrolment.key.empty()) key = PrivateKey::from_file(enrolment.key);
  if (enrolment.certificate.empty()) {
    if (!key) key = PrivateKey::generate();
    return {station_certificate(hub, enrolment.station, key->public_key(), enrolment.days), key};
  }
  const Certificate certificate = site_certificate(enrolment.certificate, enrolment.station);
  if (key && key->public_key() != certificate.public_key()) {
    fail(Fault::usage, "{} is not the key of {}", enrolment.key.string(),
         enrolment.certificate.string());
  }
  return {certificate, key};
}

// A station that has worked unenrolled keeps the rest of its configuration.
std::string station_config(const Path& file, const std::string& station, const std::string& url) {
  const std::string text =
      std::filesystem::exists(file) ? read_file(file, std::size_t{1} << 20U) : "{}";
  return in_context(file.string(), [&] {
    const Json old = Json::parse(text, Fault::usage);
    return json_object([&](JsonWriter& json) {
             json.text("station_id", station).object("mqtt").text("url", url).text("ca", "ca.pem");
             json.text("certificate", "station.pem").text("key", "station.key");
             json.text("command_key", "command.pub");
             if (const Json beat = old["mqtt"]["heartbeat_seconds"])
               json.raw(beat.key(), beat.print());
             json.end_object();
             for (const Json& member : old.members()) {
               if (member.key() == "station_id" || member.key() == "mqtt") continue;
               json.foreign_key(member.key()).raw({}, member.print());
             }
           }) +
           '\n';
  });
}

void write_station_folder(Hub& hub, const Enrolment& enrolment, const Credentials& credentials,
                          const PublicKey& command_key) {
  const Path& out = enrolment.out;
  const std::string config =
      station_config(out / "redtag.json", enrolment.station, Settings::read(hub.folder).url);
  make_folder(out);
  if (credentials.key) replace_file(out / "station.key", credentials.key->pem(), kPrivateFile);
  replace_file(out / "station.pem", credentials.certificate.pem(), kPublicFile);
  replace_file(out / "ca.pem", Certificate::from_file(hub.folder.certificate("ca")).pem(),
               kPublicFile);
  replace_file(out / "command.pub", command_key.pem(), kPublicFile);

  replace_file(out / "redtag.json", config, kPublicFile);
}

void cancel_pending(Hub& hub, const std::string& station) {
  while (auto command = hub.database.commands.first_pending(station)) {
    command->state = CommandState::cancelled;
    hub.database.commands.save(*command);
  }
}

EnrolledStation station_to_enroll(Hub& hub, const Enrolment& enrolment) {
  auto known = hub.database.stations.find(enrolment.station);
  if (known && known->revoked) {
    fail(Fault::refused,
         "{} is revoked, and its old certificate would open the broker again; "
         "enroll the station under a new name",
         known->id);
  }
  if (known && !enrolment.replace) {
    fail(Fault::refused,
         "{} is already enrolled; --replace gives it a new key and shuts out the old", known->id);
  }
  const Path key = enrolment.out / "station.key";
  if (!known && enrolment.certificate.empty() && enrolment.key.empty() &&
      std::filesystem::exists(key)) {
    fail(Fault::refused, "{} is another station's key; choose another folder", key.string());
  }
  return known.value_or(EnrolledStation{enrolment.station});
}

}  // namespace

void enroll(Hub& hub, const Enrolment& enrolment, const Signature& signature) {
  require_name("station", enrolment.station);
  for (const std::string& group : enrolment.groups) require_name("group", group);
  if (enrolment.out.empty()) fail(Fault::usage, "name a folder with --out");

  Trail::write(hub, [&](Trail& trail) {
    EnrolledStation station = station_to_enroll(hub, enrolment);
    const Credentials credentials = credentials_for(hub, enrolment);
    const PublicKey command_key = hub.keys.newest().public_key();
    station.certificate = credentials.certificate.pem();
    station.command_key = command_key.id();
    station.online_until = {};
    if (!enrolment.groups.empty()) station.groups = {enrolment.groups};
    hub.database.stations.save(station);
    hub.database.stations.add_key(station.id, credentials.certificate.public_key().pem());
    trail.note("enrolled", signature, [&](JsonWriter& json) {
      json.text("station_id", station.id).texts("groups", station.groups);
      json.text("certificate", station.certificate);
    });
    write_station_folder(hub, enrolment, credentials, command_key);
  });
}

void set_groups(Hub& hub, const std::string& station, const std::vector<std::string>& groups,
                const Signature& signature) {
  for (const std::string& group : groups) require_name("group", group);
  Trail::write(hub, [&](Trail& trail) {
    EnrolledStation enrolled = hub.database.stations.at(station);
    enrolled.groups = {groups};
    hub.database.stations.save(enrolled);
    trail.note("grouped", signature,
               [&](JsonWriter& json) { json.text("station_id", station).texts("groups", groups); });
  });
}

void revoke(Hub& hub, const std::string& station, const Signature& signature) {
  Trail::write(hub, [&](Trail& trail) {
    EnrolledStation enrolled = hub.database.stations.at(station);
    if (!std::exchange(enrolled.revoked, true)) {
      hub.database.stations.save(enrolled);
      cancel_pending(hub, station);
      trail.note("revoked", signature, [&](JsonWriter& json) { json.text("station_id", station); });
    }
    if (!std::filesystem::exists(hub.folder.broker_acl())) return;
    std::vector<std::string> revoked;
    for (const EnrolledStation& each : hub.database.stations.all()) {
      if (each.revoked) revoked.push_back(each.id);
    }
    hub.folder.write(hub.folder.broker_acl(), mosquitto_acl(revoked));
  });
}

std::vector<std::uint64_t> renew_certificates(Hub& hub, const Renewal& renewal,
                                              const Signature& signature) {
  std::vector<std::uint64_t> queued;
  Trail::write(hub, [&](Trail& trail) {
    std::vector<EnrolledStation> stations = stations_named(hub.database, renewal.target);
    if (stations.size() > 1 && !(renewal.certificate.empty() && renewal.out.empty())) {
      fail(Fault::usage, "--certificate and --out are for one station");
    }
    for (EnrolledStation& station : stations) {
      const PublicKey key = Certificate::from_pem(station.certificate).public_key();
      const Certificate renewed = renewal.certificate.empty()
                                      ? station_certificate(hub, station.id, key, renewal.days)
                                      : site_certificate(renewal.certificate, station.id);
      if (renewed.public_key() != key) {
        fail(Fault::usage, "the certificate is not for the key that {} has", station.id);
      }
      const auto args = [&](JsonWriter& json) { json.text("certificate", renewed.pem()); };
      if (renewal.out.empty()) {
        queued.push_back(
            queue_command(hub, trail, station.id, CommandName::set_certificate, signature, args));
        continue;
      }
      station.certificate = renewed.pem();
      hub.database.stations.save(station);
      trail.note("certificate_renewed", signature,
                 [&](JsonWriter& json) { args(json.text("station_id", station.id)); });
      replace_file(renewal.out, station.certificate, kPublicFile);
    }
  });
  return queued;
}

std::vector<std::uint64_t> rotate_command_key(Hub& hub, const Signature& signature) {
  std::vector<std::uint64_t> queued;
  Trail::write(hub, [&](Trail& trail) {
    require_signature(signature, false);
    const PublicKey key = hub.keys.add();
    const auto args = [&](JsonWriter& json) { json.text("public_key", key.pem()); };
    trail.note("key_rotated", signature, args);
    for (const EnrolledStation& station : hub.database.stations.all()) {
      if (station.revoked) continue;
      queued.push_back(
          queue_command(hub, trail, station.id, CommandName::trust_key, signature, args));
    }
  });
  return queued;
}

}  // namespace redtag::hub
