#include "tests/simulation/storm.hpp"

#include "tests/simulation/people.hpp"

namespace redtag::simulation {
namespace {

constexpr std::size_t kActionsPerStorm = 70;

// Each returns false if it could not happen now.
class Faults {
 public:
  explicit Faults(World& world) : world_(world), stage_(world.stage) {}

  bool change_weather() {
    const auto share = [&] { return stage_.percent(40) ? 0 : stage_.below(35); };
    world_.network.set_weather({share(), share(), share(), stage_.percent(8) ? 1200 : SIZE_MAX});
    return true;
  }

  bool partition(Peer& peer) {
    world_.network.partition(peer, stage_.up_to(25s));
    return true;
  }

  bool restart_broker() {
    world_.network.restart_broker();
    return true;
  }

  bool crash(auto& box) {
    box.crash();
    stage_.after(stage_.up_to(6s), [&box] { box.boot(); });
    return true;
  }

  bool jump_clock(auto& box) {
    box.clock().jump();
    return true;
  }

  bool change_room(StationBox& station) {
    using enum StationBox::Room;
    static constexpr std::array kRooms{plenty, tight, tight, tight, none};
    station.set_room(stage_.one_of(kRooms));
    return true;
  }

  bool take_image(StationBox& station) {
    images_.insert_or_assign(station.id(), station.take_image(world_.new_path("image")));
    return true;
  }

  bool restore_image(StationBox& station) {
    if (!images_.contains(station.id())) return !take_image(station);
    crash(station);
    station.put_back(images_.at(station.id()));
    world_.chronicle.forked_origins.insert(station.model().origin());
    return true;
  }

  bool clone(StationBox& station) {
    if (world_.stations.size() > world_.enrolled) return false;
    if (!images_.contains(station.id()) || stage_.percent(60)) take_image(station);
    world_.add_clone(images_.at(station.id()), station.config());
    world_.chronicle.forked_origins.insert(station.model().origin());
    return true;
  }

  bool back_up_hub() {
    world_.hub.back_up();
    return hub_backed_up_ = true;
  }

  bool restore_hub() {
    if (!hub_backed_up_) return !back_up_hub();
    world_.hub.restore();
    return true;
  }

 private:
  World& world_;
  Stage& stage_;
  std::map<std::string, Image> images_;
  bool hub_backed_up_ = false;
};

struct Action {
  enum Needs { station, hub, nothing };

  std::string_view name;
  std::size_t weight;
  // What must be running.
  Needs needs;
  std::function<bool(StationBox&)> happen;
};

std::vector<Action> actions_of(People& people, Faults& faults, HubBox& hub_box) {
  using enum Action::Needs;
  using Box = StationBox&;
  return {
      {"work: scan", 24, station, [&](Box box) { return people.scan(box, false); }},
      {"work: flood", 5, station, [&](Box box) { return people.scan(box, true); }},
      {"work: halt", 1, station, [&](Box box) { return people.halt(box); }},
      {"work: resume", 12, station, [&](Box box) { return people.resume(box); }},
      {"work: correct", 8, station, [&](Box box) { return people.correct(box); }},
      {"work: dismiss", 2, station, [&](Box box) { return people.dismiss(box); }},
      {"work: redrive all", 1, station, [&](Box box) { return people.redrive_all(box); }},
      {"work: edit rules", 1, station, [&](Box box) { return people.configure_rules(box); }},
      {"work: export", 2, station, [&](Box box) { return people.export_to_stick(box); }},
      {"work: import", 2, hub, [&](Box) { return people.import_stick(); }},
      {"work: correct at the hub", 4, hub, [&](Box) { return people.correct_at_hub(); }},
      {"work: dismiss at the hub", 1, hub, [&](Box) { return people.dismiss_at_hub(); }},
      {"work: redrive all at the hub", 1, hub, [&](Box) { return people.redrive_all_at_hub(); }},
      {"work: settle", 3, hub, [&](Box) { return people.settle(); }},
      {"work: command", 8, hub, [&](Box box) { return people.command(box); }},
      {"work: push rules", 2, hub, [&](Box box) { return people.push_rules(box); }},
      {"work: cancel", 2, hub, [&](Box) { return people.cancel_command(); }},
      {"work: rotate the key", 1, hub, [&](Box) { return people.rotate_key(); }},
      {"work: take an image", 2, nothing, [&](Box box) { return faults.take_image(box); }},
      {"work: back up the hub", 1, hub, [&](Box) { return faults.back_up_hub(); }},
      {"fault: weather", 3, nothing, [&](Box) { return faults.change_weather(); }},
      {"fault: station cut off", 2, nothing, [&](Box box) { return faults.partition(box); }},
      {"fault: hub cut off", 1, nothing, [&](Box) { return faults.partition(hub_box); }},
      {"fault: broker restart", 1, nothing, [&](Box) { return faults.restart_broker(); }},
      {"fault: station crash", 3, station, [&](Box box) { return faults.crash(box); }},
      {"fault: hub crash", 1, hub, [&](Box) { return faults.crash(hub_box); }},
      {"fault: station clock", 2, nothing, [&](Box box) { return faults.jump_clock(box); }},
      {"fault: hub clock", 1, nothing, [&](Box) { return faults.jump_clock(hub_box); }},
      {"fault: room", 4, nothing, [&](Box box) { return faults.change_room(box); }},
      {"fault: image restored", 2, station, [&](Box box) { return faults.restore_image(box); }},
      {"fault: clone", 1, nothing, [&](Box box) { return faults.clone(box); }},
      {"fault: hub restored", 2, hub, [&](Box) { return faults.restore_hub(); }},
  };
}

}  // namespace

void run_storm(World& world) {
  Stage& stage = world.stage;
  People people(world);
  Faults faults(world);
  const std::vector<Action> actions = actions_of(people, faults, world.hub);
  std::vector<const Action*> urn(actions.front().weight, &actions.front());
  for (const Action& action : actions) {
    static constexpr std::array<std::size_t, 4> kEmphasis{0, 1, 1, 3};
    urn.insert(urn.end(), action.weight * stage.one_of(kEmphasis), &action);
  }

  faults.change_weather();
  for (std::size_t turn = 0; turn < kActionsPerStorm; ++turn) {
    // Many come hard on the last, while its messages are still under way.
    stage.run_for(stage.up_to(stage.percent(50) ? 60ms : 2500ms));
    const Action& action = *stage.one_of(urn);
    StationBox& station = *stage.one_of(world.in_service);
    if (action.needs == Action::station && !station.running()) continue;
    if (action.needs == Action::hub && !world.hub.running()) continue;
    if (action.happen(station)) stage.note(action.name, station.name());
  }
}

}  // namespace redtag::simulation
