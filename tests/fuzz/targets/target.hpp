#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/error.hpp"
#include "platform/files.hpp"

// A target takes any bytes, and throws if the code under test breaks a promise about them. Refusing
// them with an Error breaks none; any other exception does.
namespace redtag::fuzz {

using Seeds = std::vector<std::string>;

struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
  Seeds (*seeds)();
};

void try_splitting(std::string_view input);
void try_tables(std::string_view input);
void try_rules(std::string_view input);
void try_batches(std::string_view input);
void try_acks(std::string_view input);
void try_commands(std::string_view input);
void try_values(std::string_view input);
void try_configuration(std::string_view input);

Seeds splitting_seeds();
Seeds table_seeds();
Seeds rule_seeds();
Seeds batch_seeds();
Seeds ack_seeds();
Seeds command_seeds();
Seeds value_seeds();
Seeds configuration_seeds();

inline constexpr std::array kTargets{
    Target{"splitting", try_splitting, splitting_seeds},
    Target{"tables", try_tables, table_seeds},
    Target{"rules", try_rules, rule_seeds},
    Target{"batches", try_batches, batch_seeds},
    Target{"acks", try_acks, ack_seeds},
    Target{"commands", try_commands, command_seeds},
    Target{"values", try_values, value_seeds},
    Target{"configuration", try_configuration, configuration_seeds},
};

// Throws std::logic_error unless the promise holds.
void promise(bool holds, std::string_view what, std::string_view evidence = {});
// By the strict parser, and at any depth.
void promise_json(std::string_view text);
void promise_json_lines(std::string_view lines);

// The Error with which `work` refused, if it did.
std::optional<Error> refusal_of(const std::function<void()>& work);

// An input of several parts has a form feed between them. Takes the first part off.
std::string_view take_section(std::string_view& input);
// For what no fuzzer would guess, such as a hash, an input has a name like $HEAD.
std::string replaced(std::string_view text, std::string_view name, std::string_view value);

// A file of config/.
std::string shipped(const Path& name);

}  // namespace redtag::fuzz
