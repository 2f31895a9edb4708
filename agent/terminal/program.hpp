#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// A command line, declared as a table. CLI11 is slow to compile, so only program.cpp sees it.
namespace redtag {

// `usage` is written as in a synopsis: "--quiet" is a flag, "--job ID" takes a value, "--group
// G..." may be repeated, "KEY" is a required word, "[KEY]" an optional one, and "FILE..." one or
// more.
struct Option {
  std::string_view usage;
  std::string_view help;
  bool required = false;
};

// What was given, by the option's bare name: "job", "KEY".
class Arguments {
 public:
  using Values = std::map<std::string, std::vector<std::string>, std::less<>>;

  explicit Arguments(Values values) : values_(std::move(values)) {}

  bool has(std::string_view name) const { return !all(name).empty(); }
  // Empty when it was not given.
  std::string text(std::string_view name) const { return has(name) ? all(name).back() : ""; }
  const std::vector<std::string>& all(std::string_view name) const;
  // Throws Fault::usage for anything but digits.
  std::optional<std::uint64_t> number(std::string_view name) const;
  // The value of --by, or else the login name.
  std::string by() const;

 private:
  Values values_;
};

struct Command {
  // "list", or two words such as "rules push".
  std::string_view name;
  std::string_view summary;
  std::vector<Option> options;
  // Lines for the end of --help.
  std::string_view examples;
  // Returns the exit status.
  std::function<int(const Arguments&)> run;
};

struct Program {
  std::string_view name;
  std::string_view summary;
  // These go before or after the command.
  std::vector<Option> options;
  std::vector<Command> commands;
  std::string_view examples;
};

// Exit statuses besides those of exit_status_of.
constexpr int kExitDone = 0;
constexpr int kExitFailed = 1;
constexpr int kExitHalted = 3;

// Runs the command that the words name, reports any failure on standard error, and returns the
// exit status.
int run_program(const Program& program, int argc, const char* const* argv);

}  // namespace redtag
