#include "agent/link/link.hpp"

#include "agent/link/broker_options.hpp"
#include "agent/station/credentials.hpp"

namespace redtag {
namespace {

// Lets the records of a busy moment share a batch, and so a signature.
constexpr Milliseconds kGatherDelay{20};
constexpr Milliseconds kAfterFailure{3000};

}  // namespace

Link::Link(EventLoop& loop, Station& station)
    : loop_(loop), station_(station), pump_(loop), retry_(loop) {
  station_.reporters().emplace_back([this](JsonWriter& json) { report(json); });
  station_.on_change([this] { wake(kGatherDelay); });
  restart();
}

Link::~Link() {
  if (!conversation_) return;
  conversation_->on_disconnected();
  attempt([this] { conversation_->pump(); });
}

void Link::restart() {
  client_.reset();
  conversation_.reset();
  pump_.cancel();
  retry_.cancel();
  const std::optional<MqttConfig>& mqtt = station_.config().mqtt;
  problem_ = mqtt && !mqtt->url.empty() ? "connecting to " + mqtt->url : std::string(kNoBroker);
  if (problem_ == kNoBroker) return;

  attempt([this] { connect(); });
  if (!client_) retry_.after(kAfterFailure, [this] { restart(); });
}

void Link::connect() {
  const Config& config = station_.config();
  const auto topic = [&](Channel channel) { return topic_of(config.station_id, channel); };
  credentials_in_use_ = credentials();
  conversation_.emplace(station_, static_cast<Transport&>(*this));
  MqttOptions options =
      broker_options(config, certificate_file(), [this] { return conversation_->begin_session(); });
  options.subscriptions = {topic(Channel::ack), topic(Channel::command)};
  client_.emplace(
      std::move(options), [this](Callback work) { loop_.post(std::move(work)); }, handlers());
  wake({});
}

MqttHandlers Link::handlers() {
  const auto on_connected = [this](std::size_t max_packet) {
    problem_.clear();
    log(LogLevel::info, "link.connected", station_.config().mqtt->url);
    const std::string longest = topic_of(station_.config().station_id, Channel::journal);
    conversation_->on_connected(max_mqtt_payload(max_packet, longest));
    wake({});
  };
  const auto on_disconnected = [this](const std::string& reason) {
    if (reason != problem_) log(LogLevel::warning, "link.disconnected", reason);
    problem_ = reason;
    conversation_->on_disconnected();
    wake({});
    // Keys and certificates that were replaced meanwhile are taken up without a restart.
    attempt([this] {
      if (credentials() != credentials_in_use_) retry_.after({}, [this] { restart(); });
    });
  };
  const auto on_message = [this](const std::string& topic, const std::string& payload, bool) {
    const auto parsed = Topic::parse(topic);
    if (!parsed || payload.empty()) return;
    attempt([&] { conversation_->on_message(parsed->channel, payload); });
    wake({});
  };
  const auto on_rejected = [this](const std::string& topic, const std::string& reason) {
    if (lower_case(reason).find("too large") != std::string::npos) {
      conversation_->on_too_large();
      return wake({});
    }
    problem_ = fmt::format("the broker refuses what is published on {}: {}", topic, reason);
    log(LogLevel::warning, "link.rejected", problem_);
  };
  return {on_connected, on_disconnected, on_message, on_rejected};
}

// Changes when the link must be built anew. The client itself rereads the configured certificate.
std::string Link::credentials() {
  std::string names = station_key(station_.config()).public_key().id();
  station_.read([&](Desk& desk) {
    for (const PublicKey& key : trusted_keys(desk, station_.config())) names += key.id();
    if (const auto renewed = renewed_certificate(desk, station_.config())) names += renewed->pem();
  });
  return names;
}

Path Link::certificate_file() {
  const Config& config = station_.config();
  std::optional<Certificate> renewed;
  station_.read([&](Desk& desk) { renewed = renewed_certificate(desk, config); });
  if (!renewed) return config.mqtt->certificate;
  Path copy = config.data / kRenewedCertificateFile;
  // On a full disk the link is needed most.
  const std::string pem = renewed->pem();
  if (!exists(copy) || File::for_reading(copy).read(pem.size() + 1) != pem) replace_file(copy, pem);
  return copy;
}

void Link::publish(Channel channel, std::string payload, bool retain) {
  client_->publish(topic_of(station_.config().station_id, channel), std::move(payload), retain);
}

void Link::attempt(const Callback& work) {
  try {
    work();
  } catch (const std::exception& failure) {
    if (problem_ != failure.what()) log(LogLevel::error, "link.failed", failure.what());
    problem_ = failure.what();
  }
}

void Link::wake(Milliseconds delay) {
  const Milliseconds due = station_.clock().uptime() + delay;
  if (!client_ || (pump_.pending() && pump_due_ <= due)) return;
  pump_due_ = due;
  pump_.after(delay, [this] {
    Milliseconds next = kAfterFailure;
    attempt([&] { next = conversation_->pump(); });
    wake(next);
  });
}

void Link::report(JsonWriter& json) const {
  const bool connected = conversation_ && conversation_->connected();
  // While it is connected and the hub answers, an earlier failure is over.
  const std::optional<std::string> silence = connected ? conversation_->problem() : std::nullopt;
  json.object("link").flag("connected", connected);
  if (!connected || silence || station_.damaged()) {
    json.text_if_any("problem", problem_.empty() ? silence.value_or("") : problem_);
  }
  if (conversation_) json.text_if_any("page_problem", conversation_->page_problem());
  json.number("refused_messages", conversation_ ? conversation_->refused_messages() : 0)
      .number("unheard_messages", conversation_ ? conversation_->unheard_messages() : 0)
      .end_object();
}

}  // namespace redtag
