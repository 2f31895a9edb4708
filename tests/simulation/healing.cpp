#include "tests/simulation/healing.hpp"

#include "agent/pages/page_store.hpp"
#include "hub/queries/reports.hpp"

namespace redtag::simulation {
namespace {

// If the first ack of a restored hub is lost, only the hourly roll call brings back its pages.
constexpr Milliseconds kLongestHealing = 70min;

// These return what is not yet so, or nothing.
using Unrest = std::optional<std::string>;

Unrest unsynced(World& world, StationBox& station) {
  if (!world.network.calm() || !world.hub.running() || !station.running()) return "it is not calm";
  if (station.model().held() > 0) {
    station.perform("resume", R"({"by": "technician", "reason": "the storm is over"})");
    return "it holds records";
  }
  const Json status = station.rows("status").at(0);
  if (status["unsynced"].number() > 0) return "it has unsynced events";
  if (status["pages_waiting"].number() > 0) return "its pages wait";
  Unrest unrest;
  world.chronicle.walk_back(station.model().head(), [&](const WrittenBlock& block) {
    const bool kept = block.end.sequence > station.model().anchor();
    if ((kept || block.end == station.model().head()) && world.hub.folded(block.end) == 0) {
      unrest = fmt::format("the hub lacks its event {}", number_of(block.end.sequence));
    }
  });
  return unrest;
}

Unrest unlike_at_hub(World& world, StationBox& station) {
  if (Unrest unrest = unsynced(world, station)) return unrest;
  const std::vector<Json> rows = world.hub.rows(hub::list_stations);
  const Json& shown = *std::ranges::find(rows, station.id(),
                                         [](const Json& row) { return row["station_id"].text(); });
  if (!shown["online"].flag_or()) return "the hub takes it for offline";
  if (shown["pending_commands"].number() > 0) return "its commands are pending";
  const Json status = station.rows("status").at(0);
  for (const char* field : {"state", "sequence", "journal", "rules", "received", "accepted",
                            "duplicate", "quarantined", "held", "open_entries", "last_command"}) {
    if (shown[field].print() == status[field].print()) continue;
    return fmt::format("its {} is {}, and the hub shows {}", field, status[field].print(),
                       shown[field].print());
  }
  if (shown["halt"]["id"].text_or() != station.model().halt()) return "the hub shows another halt";

  hub::QuarantineTables& quarantine = world.hub.hub().database.quarantine;
  for (const auto& [hex, entry] : station.model().entries()) {
    if (is_closed(entry.state)) continue;
    const QuarantineKey key = QuarantineKey::parse(hex).value();
    const auto found = quarantine.with_keys_between(key, key);
    if (found.empty() || is_closed(found.front().state)) {
      return fmt::format("it has entry {} open, and the hub has not", hex);
    }
  }
  for (const PageHash& page : PageStore(station.config().data).acked()) {
    if (!exists(world.hub.hub().folder.pages() / page.hex())) return "the hub lacks a page";
  }
  return std::nullopt;
}

void run_until_no(Unrest (&unrest_of)(World&, StationBox&), World& world) {
  const Milliseconds deadline = world.stage.now() + kLongestHealing;
  const auto restless = [&](StationBox* station) {
    const Unrest unrest = unrest_of(world, *station);
    demand(!unrest || world.stage.now() < deadline, "{} never comes to rest: {}", station->name(),
           unrest.value_or(""));
    return unrest.has_value();
  };
  for (Milliseconds wait = 2s; std::ranges::any_of(world.in_service, restless); wait += 500ms) {
    world.stage.run_for(wait);
  }
}

void part_clones(World& world) {
  StationBox& clone = world.stations.back();
  StationBox& original = *std::ranges::find(world.stations, clone.id(), &StationBox::id);
  StationBox& leaving = world.stage.percent(50) ? clone : original;
  leaving.crash();
  if (world.stage.percent(50)) {
    world.stage.note("work: clone switched off", leaving.name());
    std::erase(world.in_service, &leaving);
  } else {
    world.stage.note("work: clone enrolled anew", leaving.name());
    leaving.enrol_as(spare_enrolment());
    leaving.boot();
  }
}

}  // namespace

void heal(World& world) {
  world.stage.note("healing");
  world.network.set_weather({});
  world.hub.clock().set_right();
  for (StationBox& station : world.stations) station.set_room(StationBox::Room::plenty);
  run_until_no(unsynced, world);
  if (world.stations.size() > world.enrolled) part_clones(world);
  run_until_no(unlike_at_hub, world);
}

}  // namespace redtag::simulation
