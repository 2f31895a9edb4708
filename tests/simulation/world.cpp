#include "tests/simulation/world.hpp"

#include "hub/trust/enrolment.hpp"
#include "tests/support/trials.hpp"

namespace redtag::simulation {
namespace {

constexpr std::array<std::string_view, 4> kStationIds{"north", "south", "west", "spare"};
constexpr std::size_t kSmallPacket = 1024;

// Keys and certificates take longer to make than a run does.
struct Foundation {
  Foundation() {
    const StandIns same_keys_every_time(0, true);
    Stage stage(0, false);
    const StageClock clock(stage);
    const Signature installer{"installer"};
    hub::init_hub(folder / "hub", {.hosts = {"localhost"}}, clock, installer);
    hub::Hub hub(folder / "hub", clock);
    for (const std::string_view id : kStationIds) {
      hub::enroll(hub, {std::string(id), folder / id}, installer);
      Config& config = configs.emplace_back(load_config(folder / id / "redtag.json", folder / id));
      config.policy = {.window = kHaltWindow, .threshold = Rate::of(0.4), .poison_limit = 2};
      config.mqtt->heartbeat = 15s;
    }
  }

  testing::Scratch folder;
  std::vector<Config> configs;
};

const Foundation& foundation() {
  static const Foundation kMade;
  return kMade;
}

// Must come before a World's own stand-ins.
testing::Scratch prepare() {
  set_log_level(LogLevel::error);
  // A crash here keeps every commit, so waiting for a disk would prove nothing.
  if (exists(Path("/dev/shm"))) setenv("TMPDIR", "/dev/shm", 1);
  foundation();
  return {};
}

}  // namespace

World::World(std::uint64_t seed)
    : folder(prepare()),
      stand_ins(seed, seed % kSeedsPerRealSignatures == 0),
      stage(seed, testing::number_from_environment("REDTAG_TRACE", 0) != 0),
      chronicle(stage),
      network(stage, stage.percent(10) ? kSmallPacket : SIZE_MAX),
      hub(stage, network, chronicle, folder / "hub"),
      enrolled(2 + stage.below(2)) {
  std::filesystem::copy(foundation().folder / "hub", folder / "hub",
                        std::filesystem::copy_options::recursive);
  hub.boot();
  for (std::size_t index = 0; index < enrolled; ++index) {
    Config config = foundation().configs.at(index);
    config.data = folder / config.station_id;
    in_service.push_back(
        &stations.emplace_back(stage, network, config, StationModel(stage, chronicle)));
    stations.back().boot();
  }
}

void World::add_clone(const Image& image, Config config) {
  config.data = folder / "clone";
  StationBox& clone = stations.emplace_back(stage, network, std::move(config), image.model);
  in_service.push_back(&clone);
  clone.put_back(image);
  clone.boot();
}

const Config& spare_enrolment() { return foundation().configs.back(); }

}  // namespace redtag::simulation
