#include "agent/terminal/manual.hpp"

#include <fmt/core.h>

#include <map>

#include "platform/text.hpp"

namespace redtag {
namespace {

// One line of text. Without the leading \&, a dot or a quote would start a request.
std::string roff(std::string_view text) {
  std::string line = "\\&";
  for (const char c : text) {
    switch (c) {
      case '\\': line += "\\e"; break;
      case '-': line += "\\-"; break;
      case '\'': line += "\\(aq"; break;
      case '`': line += "\\(ga"; break;
      default: line += c;
    }
  }
  return line;
}

std::string roff_options(const std::vector<Option>& options) {
  std::string text;
  for (const Option& option : options) {
    text += fmt::format(".TP\n\\fB{}\\fR\n{}{}\n", roff(option.usage), roff(option.help),
                        option.required ? " (required)" : "");
  }
  return text;
}

// What follows an empty line is prose.
std::string roff_examples(std::string_view lines) {
  std::string text = ".PP\n.EX\n";
  for (std::string_view line; !(line = take_line(lines)).empty();) text += roff(line) + "\n";
  text += ".EE\n";
  while (!lines.empty()) text += ".PP\n" + roff(take_line(lines)) + "\n";
  return text;
}

// Adds the named options to `words`, and those that take a value to `valued`.
void collect_options(const std::vector<Option>& options, std::string& words, std::string& valued) {
  for (const Option& option : options) {
    if (!option.usage.starts_with("--")) continue;
    const std::size_t space = option.usage.find(' ');
    const std::string word = fmt::format("{} ", option.usage.substr(0, space));
    words += word;
    if (space != std::string_view::npos && valued.find(word) == std::string::npos) valued += word;
  }
}

// Where nothing is offered, bash completes a file's name.
constexpr std::string_view kCompletion = R"(# bash completion for {0}, from `{0} --completion`
_{0}() {{
  local -A after=(
{1}  )
  local valued=' {2}' command={0} current=${{COMP_WORDS[COMP_CWORD]}} word index
  for ((index = 1; index < COMP_CWORD; index++)); do
    word=${{COMP_WORDS[index]}}
    if [[ $valued == *" $word "* ]]; then
      ((++index < COMP_CWORD)) || return 0
    elif [[ ${{after["$command $word"]+known}} ]]; then
      command+=" $word"
    fi
  done
  for word in ${{after[$command]}} {3}--help; do
    [[ $word == "$current"* && ($current || $word != -*) ]] && COMPREPLY+=("$word")
  done
  return 0
}}
complete -o default -F _{0} {0}
)";

}  // namespace

std::string man_page_of(const Program& program) {
  const std::string name = roff(program.name).substr(2);
  std::string page = fmt::format(
      ".TH {0} 1 \"\" \"{0} {1}\"\n.nh\n.ad l\n.SH NAME\n{0} \\- {2}\n.SH SYNOPSIS\n"
      "\\fB{0}\\fR [\\fIOPTION\\fR...] \\fICOMMAND\\fR [\\fIARGUMENT\\fR...]\n"
      ".SH OPTIONS\nThese go before or after the command.\n{3}.SH COMMANDS\n",
      name, REDTAG_VERSION, roff(program.summary).substr(2), roff_options(program.options));
  for (const Command& command : program.commands) {
    page += fmt::format(".SS {}\n{}.\n{}", roff(command.name), roff(command.summary),
                        roff_options(command.options));
    if (!command.examples.empty()) page += roff_examples(command.examples);
  }
  return page + fmt::format(".SH EXAMPLES\n{}.SH SEE ALSO\nThe manual in share/doc/{}.\n",
                            roff_examples(program.examples), name);
}

std::string bash_completion_of(const Program& program) {
  std::string everywhere;
  std::string valued;
  collect_options(program.options, everywhere, valued);

  // For each run of command words, the words that may follow it.
  std::map<std::string, std::string> after;
  for (const Command& command : program.commands) {
    const std::string whole = fmt::format("{} {}", program.name, command.name);
    for (std::size_t space = whole.find(' '); space != std::string::npos;) {
      const std::size_t end = whole.find(' ', space + 1);
      const std::string word = whole.substr(space + 1, end - space - 1);
      if (after.try_emplace(whole.substr(0, end)).second) {
        after[whole.substr(0, space)] += word + " ";
      }
      space = end;
    }
    collect_options(command.options, after[whole], valued);
  }
  std::string table;
  for (const auto& [words, next] : after) {
    table += fmt::format("    ['{}']='{}'\n", words, trimmed(next));
  }
  return fmt::format(kCompletion, program.name, table, valued, everywhere);
}

}  // namespace redtag
