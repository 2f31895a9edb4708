#include "hub/cli/commands.hpp"

int main(int argc, char** argv) {
  namespace hub = redtag::hub;
  redtag::Program program{
      "redtag-hub",
      "Keeps the journals of a fleet of redtag stations, and manages them with signed commands.",
      {{"--dir DIR", "the hub's folder (default: $REDTAG_HUB_DIR)"}, redtag::kJsonOption},
      {},
      "redtag-hub --dir hub init --host hub.example.com\n"
      "redtag-hub --dir hub enroll hangar-1 --out hangar-1\n"
      "mosquitto -c hub/mosquitto.conf & redtag-hub --dir hub run\n\n"
      "Exit status: 0 done, 1 failed or refused, 2 wrong usage or configuration, 3 done but "
      "halted."};
  for (const auto& group :
       {hub::setup_commands(), hub::record_commands(), hub::journal_file_commands(),
        hub::fleet_commands(), hub::rules_commands(), hub::oversight_commands(),
        hub::people_commands()}) {
    program.commands.insert(program.commands.end(), group.begin(), group.end());
  }
  return redtag::run_program(program, argc, argv);
}
