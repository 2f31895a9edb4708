#pragma once

#include <vector>

#include "hub/cli/office.hpp"

// The commands of `redtag-hub`, in the groups in which --help lists them.
namespace redtag::hub {

constexpr Option kWaitOption{"--wait SECONDS", "wait for the results; exit 0 only if all succeed"};

std::vector<Command> setup_commands();
std::vector<Command> people_commands();
std::vector<Command> record_commands();
std::vector<Command> journal_file_commands();
std::vector<Command> fleet_commands();
std::vector<Command> rules_commands();
std::vector<Command> oversight_commands();

// A command's `run`, from one that wants an Office.
template <int (*Run)(Office&)>
int in_office(const Arguments& arguments) {
  Office office(arguments);
  return Run(office);
}

// Prints the commands, after waiting up to --wait, or else `default_wait`, seconds for their
// results. Returns the exit status.
int follow_commands(Office& office, const std::vector<std::uint64_t>& ids,
                    std::optional<std::uint64_t> default_wait = {});

}  // namespace redtag::hub
