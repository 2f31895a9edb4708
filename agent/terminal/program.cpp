#include "agent/terminal/program.hpp"

#include <malloc.h>
#include <pwd.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "agent/terminal/manual.hpp"
#include "platform/error.hpp"
#include "platform/text.hpp"

namespace redtag {
namespace {

std::string bare_name(std::string_view usage) {
  usage = usage.substr(0, usage.find(' '));
  const std::size_t start = usage.find_first_not_of("-[");
  return std::string(usage.substr(start, usage.find_last_not_of(".]") + 1 - start));
}

void declare(CLI::App& app, const Option& option, Arguments::Values& values) {
  const std::string name = bare_name(option.usage);
  const std::string help(option.help);
  const bool named = option.usage.starts_with("--");
  const bool repeats = option.usage.find("...") != std::string_view::npos;
  const std::size_t space = option.usage.find(' ');

  if (named && space == std::string_view::npos) {
    app.add_flag_callback(
        "--" + name, [&values, name] { values[name] = {"true"}; }, help);
    return;
  }
  const auto keep = [&values, name](const CLI::results_t& given) {
    values[name] = given;
    return true;
  };
  CLI::Option* declared = app.add_option(named ? "--" + name : name, keep, help);
  declared->required(option.required || !(named || option.usage.starts_with('[')));
  if (named) declared->type_name(std::string(option.usage.substr(space + 1)));
  if (repeats) declared->expected(1, -1)->allow_extra_args(!named)->take_all();
}

std::string footer_of(std::string_view examples) {
  std::string footer = examples.empty() ? "" : "Examples:\n  ";
  for (const char c : examples) footer += c == '\n' ? "\n  " : std::string(1, c);
  return footer;
}

// The first word of a two-word command is made when it is first needed.
CLI::App* declare(CLI::App& root, const Command& command, Arguments::Values& values) {
  CLI::App* parent = &root;
  std::string name(command.name);
  if (const std::size_t space = name.find(' '); space != std::string::npos) {
    const std::string first = name.substr(0, space);
    name.erase(0, space + 1);
    const auto made = root.get_subcommands([&](CLI::App* app) { return app->get_name() == first; });
    parent = made.empty() ? root.add_subcommand(first, "Subcommands: " + name) : made.front();
    if (!made.empty()) parent->description(parent->get_description() + ", " + name);
  }
  CLI::App* app = parent->add_subcommand(name, std::string(command.summary));
  app->footer(footer_of(command.examples));
  for (const Option& option : command.options) declare(*app, option, values);
  return app;
}

int parse_and_run(const Program& program, int argc, const char* const* argv) {
  CLI::App root{std::string(program.summary), std::string(program.name)};
  root.set_version_flag("--version", fmt::format("{} {}", program.name, REDTAG_VERSION));
  const auto prints = [&](const char* flag, std::string (*text)(const Program&)) {
    const auto print = [&program, text] {
      fmt::print("{}", text(program));
      throw CLI::Success();
    };
    root.add_flag_callback(flag, print)->group("");
  };
  prints("--man-page", man_page_of);
  prints("--completion", bash_completion_of);
  root.fallthrough()->require_subcommand(0, 1);

  Arguments::Values values;
  for (const Option& option : program.options) declare(root, option, values);
  std::vector<CLI::App*> apps;
  apps.reserve(program.commands.size());
  for (const Command& command : program.commands) apps.push_back(declare(root, command, values));
  root.footer(footer_of(program.examples));

  try {
    root.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return root.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto chosen = root.get_subcommands();
    fail(Fault::usage, "{}; see `{}{} --help`", error.what(), program.name,
         chosen.empty() ? "" : " " + chosen.front()->get_name());
  }
  // From the end, so that "rules push" wins over "rules".
  for (std::size_t index = apps.size(); index-- > 0;) {
    if (apps[index]->parsed()) return program.commands[index].run(Arguments(std::move(values)));
  }
  fmt::print(stderr, "{}", root.help());
  return exit_status_of(Fault::usage);
}

}  // namespace

const std::vector<std::string>& Arguments::all(std::string_view name) const {
  static const std::vector<std::string> kNone;
  const auto found = values_.find(name);
  return found == values_.end() ? kNone : found->second;
}

std::optional<std::uint64_t> Arguments::number(std::string_view name) const {
  if (!has(name)) return std::nullopt;
  const auto parsed = parse_unsigned(text(name));
  if (!parsed) fail(Fault::usage, "--{} takes a whole number, not \"{}\"", name, text(name));
  return parsed;
}

std::string Arguments::by() const {
  if (has("by")) return text("by");
  // Under sudo, the login name is still the person's.
  if (const char* login = getlogin()) return login;
  const passwd* account = getpwuid(getuid());
  return account != nullptr ? account->pw_name : fmt::format("uid {}", getuid());
}

int run_program(const Program& program, int argc, const char* const* argv) {
  // Left to itself, glibc raises both after one large record, and then keeps such memory for good.
  mallopt(M_MMAP_THRESHOLD, 512 * 1024);
  mallopt(M_TRIM_THRESHOLD, 2048 * 1024);
  try {
    return parse_and_run(program, argc, argv);
  } catch (const std::exception& failure) {
    fmt::print(stderr, "{}: {}\n", program.name, printable(failure.what()));
    const auto* error = dynamic_cast<const Error*>(&failure);
    return error != nullptr ? exit_status_of(error->fault()) : kExitFailed;
  }
}

}  // namespace redtag
