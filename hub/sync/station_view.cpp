#include "hub/sync/station_view.hpp"

#include "platform/crypto/certificate.hpp"

namespace redtag::hub {
namespace {

constexpr std::uint64_t kBeatsMissedWhenOffline = 3;
constexpr std::size_t kMaxReportBytes = std::size_t{64} * 1024;
constexpr std::size_t kRateSamples = 60;

FieldCounts field_counts_in(const Json& object) {
  FieldCounts counts;
  for (const Json& field : object.members()) {
    counts.all.push_back({std::string(field.key()), field.number()});
  }
  return counts;
}

Counts counts_in(const Json& report) {
  const auto count = [&](std::string_view key) { return report[key].number_or(0); };
  return {.accepted = count("accepted"),
          .duplicate = count("duplicate"),
          .quarantined = count("quarantined"),
          .held = count("held"),
          .refused = count("refused"),
          .skipped = count("skipped"),
          .low_confidence = count("low_confidence"),
          .open_entries = count("open_entries"),
          .violations = field_counts_in(report["violations_by_field"]),
          .coercions = field_counts_in(report["coercions_by_field"])};
}

// A stop for lack of room has a cause and no id. It is not in the journal, and lifts itself.
std::optional<Halt> halt_in(const Json& report) {
  const Json halt = report["halt"];
  if (!halt["id"]) return std::nullopt;
  return Halt{halt["id"].text(),
              halt["cause"].text_or(),
              halt["by"].text_or(),
              {parse_time(halt["at"].text_or()).value_or(Time{}), !halt["at_untrusted"].flag_or()}};
}

void take_report(EnrolledStation& station, const Status& status) {
  if (status.report.size() > kMaxReportBytes) {
    fail(Fault::refused, "a report is larger than {}", counted(kMaxReportBytes, "byte"));
  }
  const Json report = Json::parse(status.report);
  // What is read later must have its right type now.
  report["state"].text_or();
  report["halt"]["cause"].text_or();
  report["certificate_ends"].text_or();

  // A station whose store is damaged cannot tell its counts, so the last ones stand.
  if (report["damaged"].flag_or()) {
    station.report = status.report;
    station.reported_at = station.tally.sequence;
    return;
  }

  Tally tally;
  tally.sequence = status.head.sequence;
  tally.origin = status.origin;
  tally.journal = status.journal;
  tally.counts = counts_in(report);
  tally.halt = halt_in(report);
  tally.rules = RulesHash::parse(report["rules"].text_or()).value_or(RulesHash{});
  tally.last_command = status.last_command;
  observe_chain(station, std::move(tally));
  station.report = status.report;
  station.reported_at = status.head.sequence;
}

// Adds a station's report to the plot of its violation rate.
void sample_rate(Hub& hub, const std::string& station, const Json& report) {
  const Json window = report["window"];
  if (!window) return;
  RateSamples samples = hub.database.console.rates(station);
  if (samples.size() >= kRateSamples) samples.erase(samples.begin());
  samples.push_back(
      {hub.clock.now(), window["records"].number_or(0), window["violations"].number_or(0)});
  hub.database.console.save_rates(station, samples);
}

}  // namespace

bool observe_status(Hub& hub, EnrolledStation& station, const Status& status, bool retained) {
  Session session = hub.database.stations.session(station.id, status.session);
  if (!status.online) {
    session.ended = true;
    hub.database.stations.save(session);
    if (station.session == status.session) station.online_until = {};
    return false;
  }
  if (session.ended || status.beat < session.next_beat) return false;
  session.next_beat = status.beat + 1;
  hub.database.stations.save(session);

  // A new connection may come from an older image of the station, whose journal is shorter.
  const bool reconnected = !retained && station.session != status.session;
  // What the hub has beyond a station that is at rest belongs to another history of its chain.
  const bool at_rest = !retained && status.acked == status.head;
  if (reconnected || at_rest || status.journal != station.tally.journal ||
      status.head.sequence >= station.tally.sequence) {
    const bool worked = !status.journal.empty() && status.head.sequence != station.reported_at;
    const std::uint64_t last_result =
        at_rest || station.session != status.session ? 0 : station.last_command;
    take_report(station, status);
    if (worked) sample_rate(hub, station.id, Json::parse(status.report));
    station.last_command = std::max(station.last_command, last_result);
  }
  if (!status.command_key.empty()) station.command_key = status.command_key;
  if (retained) return true;

  station.session = status.session;
  station.heard_at = hub.clock.now();
  station.online_until =
      station.heard_at + std::chrono::seconds(kBeatsMissedWhenOffline * status.heartbeat_seconds);
  return true;
}

void observe_event(EnrolledStation& station, std::string_view origin, const Event& event) {
  Tally& tally = station.tally;
  if (event.sequence <= tally.sequence || origin != tally.origin) return;
  fold(event, tally);
  station.last_command = std::max(station.last_command, tally.last_command);
}

void observe_chain(EnrolledStation& station, Tally tally) {
  station.last_command = tally.last_command;
  station.tally = {std::move(tally)};
  station.report = "{}";
  station.reported_at = {};
}

bool report_is_current(const EnrolledStation& station) {
  return station.report != "{}" && station.reported_at >= station.tally.sequence;
}

std::string state_of(const EnrolledStation& station) {
  if (report_is_current(station)) return Json::parse(station.report)["state"].text_or("unknown");
  if (station.tally.origin.empty()) return "unknown";
  return station.tally.halt ? "halted" : "scanning";
}

std::uint64_t events_to_come(Database& database, const EnrolledStation& station) {
  const Tally& tally = station.tally;
  const Sequence synced =
      database.blocks.furthest(tally.origin).value_or(StoredBlock{}).end.sequence;
  return tally.sequence - std::min(synced, tally.sequence);
}

Time certificate_end_of(const EnrolledStation& station) {
  // The station knows best: its certificate may have been replaced by hand.
  const auto reported = parse_time(Json::parse(station.report)["certificate_ends"].text_or());
  return reported ? *reported : Certificate::from_pem(station.certificate).not_after();
}

std::optional<double> figure_in(const Json& report, std::string_view key) {
  try {
    return report[key] ? std::optional(report[key].real(0)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace redtag::hub
