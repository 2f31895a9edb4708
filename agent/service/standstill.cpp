#include "agent/service/standstill.hpp"

#include "agent/api/handover.hpp"
#include "agent/service/exposition.hpp"
#include "agent/station/damage.hpp"
#include "agent/station/gate_file.hpp"
#include "platform/http/listen_address.hpp"
#include "platform/http/unix_socket.hpp"

namespace redtag {
namespace {

constexpr Milliseconds kBetweenStandstillLooks{250};

std::string report_of_damage(const Config& config, std::string_view cause) {
  return json_object([&](JsonWriter& json) {
    json.text("station_id", config.station_id).text("state", "halted").flag("damaged", true);
    json.text("stoppage", cause).object("halt").text("cause", cause).end_object();
    json.text("version", REDTAG_VERSION);
  });
}

// No way of telling may fail the others, or end the agent.
void attempt_or_log(std::string_view event, const Callback& work) {
  try {
    work();
  } catch (const std::exception& failure) {
    log(LogLevel::error, event, failure.what());
  }
}

}  // namespace

Standstill::Standstill(EventLoop& loop, const Config& config, const ServiceManager& manager,
                       std::string cause, std::string store_version)
    : loop_(loop),
      config_(config),
      manager_(manager),
      cause_(std::move(cause)),
      store_version_(std::move(store_version)),
      noted_(noted_damage(config.data).has_value()),
      report_(report_of_damage(config, cause_)),
      hooks_(loop, config),
      timer_(loop) {
  hooks_.ask(cause_);
  attempt_or_log("store.damaged", [&] {
    socket_.emplace(loop, listen_on_unix_socket(config.data / kSocketName),
                    [this](const auto& exchange) { answer(exchange, false); });
  });
  attempt_or_log("metrics.failed", [&] {
    if (config.metrics_listen.empty()) return;
    metrics_.emplace(loop, listen_on_address(config.metrics_listen),
                     [this](const auto& exchange) { answer(exchange, true); });
  });
  attempt_or_log("link.failed", [&] {
    if (config.mqtt && !config.mqtt->url.empty()) call_.emplace(loop, config, report_);
  });
  log(LogLevel::error, "store.damaged", cause_);
  timer_.after({}, [this] { look(); });
}

Standstill::~Standstill() {
  std::error_code ignored;
  std::filesystem::remove(config_.data / kSocketName, ignored);
  attempt_or_log("interlock.failed", [&] {
    if (hooks_.state().confirmed || worth_another_try()) return;
    hooks_.cancel();
    stop_scanner_now(config_, cause_);
  });
}

bool Standstill::worth_another_try() const {
  return version_of_store(config_.data) != store_version_ ||
         (noted_ && !noted_damage(config_.data));
}

void Standstill::look() {
  if (worth_another_try()) return loop_.stop();
  if (gate_file_says_scan(config_.data)) set_gate_file(config_.data, false);
  if (manager_.watchdog()) manager_.notify("WATCHDOG=1");
  timer_.after(kBetweenStandstillLooks, [this] { look(); });
}

void Standstill::answer(const std::shared_ptr<HttpExchange>& exchange, bool only_metrics) const {
  const std::string& path = exchange->request().path;
  if (path == "/metrics") {
    return exchange->respond({.content_type = kMetricsContentType, .body = exposition_of_damage()});
  }
  if (only_metrics) fail(Fault::not_found, "only /metrics is here");
  if (path != "/v1/status" && path != "/v1/gate") throw Error(Fault::damaged, cause_);
  exchange->respond({.status = path == "/v1/gate" ? 503 : 200, .body = report_ + "\n"});
}

}  // namespace redtag
