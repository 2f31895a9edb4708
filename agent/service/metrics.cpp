#include "agent/service/metrics.hpp"

#include "agent/operations/steps.hpp"
#include "agent/service/exposition.hpp"
#include "platform/http/listen_address.hpp"

namespace redtag {
namespace {

constexpr std::uint64_t kEntriesPerSeek = 5000;
constexpr Milliseconds kListenRetry{3000};

std::optional<Moment> oldest_unsynced(Transaction& store) {
  Sequence synced = std::max(store.acked().position.sequence, store.anchor().tally.sequence);
  if (const auto loss = store.journal().loss_with(synced + 1)) synced = loss->until.sequence;
  std::optional<Moment> oldest;
  if (synced < store.tally().sequence) {
    store.journal().visit(synced + 1, [&](const Event& event) { oldest = event.at; });
  }
  return oldest;
}

}  // namespace

Metrics::Metrics(EventLoop& loop, Station& station) : loop_(loop), station_(station), retry_(loop) {
  station_.reporters().emplace_back(
      [this](JsonWriter& json) { json.text_if_any("metrics_problem", problem_); });
  listen();
}

void Metrics::listen() {
  if (server_ && address_ == station_.config().metrics_listen) return;
  server_.reset();
  address_ = station_.config().metrics_listen;
  try {
    if (!address_.empty()) {
      server_.emplace(loop_, listen_on_address(address_), [this](const auto& exchange) {
        if (exchange->request().path != "/metrics") fail(Fault::not_found, "only /metrics is here");
        serve(exchange);
      });
    }
    problem_.clear();
  } catch (const Error& failure) {
    if (problem_ != failure.what()) log(LogLevel::error, "metrics.failed", failure.what());
    problem_ = failure.what();
    retry_.after(kListenRetry, [this] { listen(); });
  }
}

void Metrics::serve(const std::shared_ptr<HttpExchange>& exchange) {
  if (exchange->request().method != "GET") return exchange->respond(wrong_method("GET"));
  std::string text;
  try {
    station_.read([&](Desk& desk) {
      Ages ages{.now = desk.now};
      if (!seek_oldest_open(desk, ages.oldest_open)) return;
      ages.oldest_unsynced = oldest_unsynced(desk.store);
      const auto fill = [&](JsonWriter& json) { report_status(json, station_, desk); };
      text = exposition_of(Json::parse(json_object(fill)), ages);
    });
  } catch (const std::exception& failure) {
    return exchange->respond(error_response(failure));
  }
  if (text.empty()) return loop_.post([this, exchange] { serve(exchange); });
  exchange->respond({.content_type = kMetricsContentType, .body = text});
}

// Returns false if it must go on after other work has had its turn.
bool Metrics::seek_oldest_open(Desk& desk, std::optional<Moment>& found) {
  if (desk.tally().counts.open_entries == 0) {
    closed_until_ = desk.tally().sequence;
    return true;
  }
  std::uint64_t passed = 0;
  desk.store.quarantine().each_after(closed_until_, [&](const NumberedEntry& stored) {
    if (!is_closed(stored.entry.state)) {
      found = stored.entry.quarantined_at;
      return false;
    }
    closed_until_ = stored.number;
    return ++passed < kEntriesPerSeek;
  });
  return passed < kEntriesPerSeek;
}

}  // namespace redtag
