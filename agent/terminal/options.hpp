#pragma once

#include "agent/terminal/output.hpp"
#include "agent/terminal/program.hpp"

// What the command lines of a station and the hub have in common.
namespace redtag {

constexpr Option kJsonOption{"--json", "print one JSON object a line"};
constexpr Option kByOption{"--by NAME", "who is doing this (default: the login name)"};
constexpr Option kReasonOption{"--reason TEXT", "why; it is kept with the event"};
constexpr Option kNeededReason{kReasonOption.usage, kReasonOption.help, true};
constexpr Option kKeyWord{"KEY", "a quarantine key, or a unique start of one"};

// "-" is standard input.
File open_input(const std::string& name);

// Of several files, one that fails is named and the others go on. `work` returns false if it has
// warned of something itself. Returns the exit status.
int for_each_file(Output& output, const std::vector<std::string>& names,
                  const std::function<bool(const std::string&)>& work);

}  // namespace redtag
