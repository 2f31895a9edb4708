#include <thread>

#include "agent/doctor/examination.hpp"
#include "agent/station/credentials.hpp"
#include "platform/loop/event_loop.hpp"
#include "platform/mqtt/mqtt_client.hpp"

namespace redtag {
namespace {

constexpr Milliseconds kBrokerPatience{20'000};
constexpr Milliseconds kHubPatience{5000};
constexpr Milliseconds kHubPoll{100};
constexpr std::string_view kEnrolAgain = "`redtag-hub enroll` makes a new set of files";

bool has_broker(const Config& config) { return config.mqtt && !config.mqtt->url.empty(); }

Diagnosis judge_certificate(const Examination& exam, const MqttConfig& mqtt) {
  const Certificate certificate = Certificate::from_file(mqtt.certificate);
  const auto wrong = [](std::string_view complaint, std::string_view mend = kEnrolAgain) {
    return Diagnosis{Health::failed, fmt::format("the certificate {}", complaint),
                     std::string(mend)};
  };
  if (certificate.public_key() != station_key(exam.config).public_key()) {
    return wrong("is not for mqtt.key");
  }
  if (!certificate.signed_by(Certificate::from_file(mqtt.ca))) return wrong("is not from mqtt.ca");
  if (certificate.common_name() != exam.config.station_id) {
    return wrong(fmt::format("names {}, not this station_id", certificate.common_name()));
  }

  // The status knows of one that the hub has renewed.
  const Time end =
      parse_time(exam.status["certificate_ends"].text_or()).value_or(certificate.not_after());
  const std::string day = format_time(end).substr(0, 10);
  const Time now = system_clock().now();
  if (now < certificate.not_before()) return wrong("is not valid yet", "set the clock");
  if (now > end) return wrong("expired on " + day);
  if (end - now < kExpiryNotice) {
    return {Health::warning, "the certificate expires on " + day, "renew it at the hub"};
  }
  return {Health::ok, "valid until " + day};
}

// Connects once, and neither publishes nor subscribes. Returns why it could not, or nothing.
std::string try_broker(const MqttConfig& mqtt) {
  EventLoop loop;
  std::string problem;
  const auto finish = [&](const std::string& reason) {
    problem = reason;
    loop.stop();
  };
  Timer patience(loop);
  patience.after(kBrokerPatience, [&] { finish(mqtt.url + " does not answer"); });
  const MqttClient client(
      {.url = mqtt.url, .ca = mqtt.ca, .certificate = mqtt.certificate, .key = mqtt.key},
      [&](Callback work) { loop.post(std::move(work)); },
      {.on_connected = [&](std::size_t) { finish(""); }, .on_disconnected = finish});
  loop.run();
  return problem;
}

std::uint64_t acked_in(const Json& status) {
  return status["sequence"].number() - status["unsynced"].number();
}

}  // namespace

Diagnosis check_certificates(Examination& exam) {
  if (!exam.config.mqtt) return {Health::skipped, "this station is not enrolled"};
  const MqttConfig& mqtt = *exam.config.mqtt;
  station_key(exam.config);
  if (mqtt.command_key.empty()) fail(Fault::usage, "mqtt.command_key is not set");
  PublicKey::from_file(mqtt.command_key);
  Diagnosis diagnosis = mqtt.certificate.empty()
                            ? Diagnosis{Health::ok, "the keys can be read; there is no certificate"}
                            : judge_certificate(exam, mqtt);
  exam.certificates_sound = diagnosis.health != Health::failed;
  return diagnosis;
}

Diagnosis check_broker(Examination& exam) {
  if (!has_broker(exam.config)) return {Health::skipped, std::string(kNoBroker)};
  const MqttConfig& mqtt = *exam.config.mqtt;
  if (!exam.status["link"]["connected"].flag_or()) {
    if (!exam.certificates_sound) return {Health::skipped, "the certificates come first"};
    if (std::string problem = try_broker(mqtt); !problem.empty()) {
      return {Health::failed, std::move(problem),
              "check mqtt.url, the network, and that the broker runs; records wait here meanwhile"};
    }
  }
  exam.broker_reached = true;
  return {Health::ok, mqtt.url + " accepts this station"};
}

Diagnosis check_hub(Examination& exam) {
  if (!exam.broker_reached) return {Health::skipped, "only a broker leads to it"};
  if (!exam.agent_running) return {Health::skipped, "only the agent talks to it"};
  const std::uint64_t acked = acked_in(exam.status);
  const Milliseconds deadline = system_clock().uptime() + kHubPatience;
  for (;; std::this_thread::sleep_for(kHubPoll)) {
    const Json status = exam.client.ask("status");
    const std::string waiting = counted(status["unsynced"].number(), "event");
    if (status["unsynced"].number() == 0) return {Health::ok, "it has acked every event"};
    if (acked_in(status) > acked) return {Health::ok, "it is acking; " + waiting + " to go"};
    if (system_clock().uptime() < deadline) continue;
    return {Health::failed, status["link"]["problem"].text_or("it has not acked " + waiting),
            "check that `redtag-hub run` is up and that `redtag-hub stations` lists this station; "
            "after changing files here, `systemctl reload redtag`"};
  }
}

}  // namespace redtag
