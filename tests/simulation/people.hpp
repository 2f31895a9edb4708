#pragma once

#include "tests/simulation/world.hpp"

namespace redtag::simulation {

// What technicians and reviewers do. Each returns false if there was nothing to do it to.
class People {
 public:
  explicit People(World& world) : world_(world), stage_(world.stage), hub_(world.hub) {}

  bool scan(StationBox& station, bool flood);
  bool halt(StationBox& station);
  bool resume(StationBox& station);
  bool correct(StationBox& station);
  bool dismiss(StationBox& station);
  bool redrive_all(StationBox& station);
  bool configure_rules(StationBox& station);
  bool export_to_stick(StationBox& station);

  bool import_stick();
  bool correct_at_hub();
  bool dismiss_at_hub();
  bool redrive_all_at_hub();
  bool settle();
  bool command(const StationBox& station);
  bool push_rules(const StationBox& station);
  bool cancel_command();
  bool rotate_key();

 private:
  struct Stick {
    Path file;
    StationBox* from;
  };

  std::string any_key(const StationBox& station);
  std::string any_key_at_hub(const std::string& state);
  std::string correction_lines();
  // False if the hub refuses it.
  bool ask_hub(const std::function<void(hub::Hub&, const hub::Rows&)>& request);
  Signature next_order();

  World& world_;
  Stage& stage_;
  HubBox& hub_;
  std::vector<Stick> sticks_;
  std::vector<Json> answer_;
  std::size_t orders_ = 0;
  std::string order_;
};

}  // namespace redtag::simulation
