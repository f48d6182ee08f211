// The man page and the completion script, generated from the commands so that they cannot fall behind.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <utility>

#include "command.hpp"
#include "console.hpp"
#include "pipeline/summary.hpp"

namespace lktrack::app {
namespace {

std::string roff(std::string_view text) {
  std::string result = "\\&";
  for (const char c : text) result += c == '-' ? "\\-" : c == '\n' ? "\n\\&" : std::string(1, c);
  return result;
}

std::string manual_section(const Command& command, const Command& main) {
  std::string text =
      fmt::format(".SH {}\n{}\n", command.name.empty() ? "DESCRIPTION" : "\"lktrack " + command.name + "\"",
                  roff(command.description));
  std::vector<std::string> shared;
  for (const OptionGroup& group : command.groups) {
    std::string heading = ".SS " + group.title + "\n";
    for (const Option& option : group.options) {
      const Option* twin = find_option(main.groups, option.name);
      if (!command.name.empty() && twin != nullptr && twin->help == option.help) {
        shared.push_back("--" + option.name);
        continue;
      }
      const std::string letter = option.letter != 0 ? fmt::format("-{}, ", option.letter) : "";
      text += fmt::format("{}.TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", std::exchange(heading, ""),
                          roff(letter + "--" + option.name), roff(option.value), roff(option.help));
    }
  }
  if (!shared.empty()) text += ".PP\n" + roff(fmt::format("As above: {}.", fmt::join(shared, ", "))) + "\n";
  return command.notes.empty() ? text : text + ".PP\n.nf\n" + roff(command.notes) + "\n.fi\n";
}

std::string manual_page() {
  const std::vector<Command> commands = all_commands();
  std::string text = fmt::format(
      ".TH LKTRACK 1 \"\" \"lktrack {}\"\n.nh\n.ad l\n.SH NAME\nlktrack \\- track the features "
      "of a video and solve its camera\n.SH SYNOPSIS\n.nf\n",
      pipeline::lktrack_version());
  for (const Command& command : commands) text += roff(command.usage()) + "\n";
  text += ".fi\n.PP\n" + roff("Every command takes --config FILE, -q, -v, -vv, --version and --help.") + "\n";
  for (const Command& command : commands) text += manual_section(command, commands[0]);
  return text + R"(.SH "EXIT STATUS"
.nf
0  Done; lost frames are reported in the output and in a warning
1  A bug in lktrack
2  Usage
3  An input cannot be read or is damaged
4  An output cannot be written
5  A requested device is missing or failed
6  A quality gate or a comparison failed
7  Some clips of a batch failed
130, 143  Interrupted; the work so far is in NAME.partial.csv
.fi
)";
}

std::string completion_script() {
  std::vector<Command> commands = all_commands();
  std::ranges::reverse(commands);  // The main command matches anything, so it comes last.
  std::string names, options, values;
  for (const Command& command : commands) {
    names += " " + command.name;
    const std::string pattern = command.name.empty() ? "*" : command.name;
    options += fmt::format("    {}) words='--config --quiet --verbose --version --help", pattern);
    for (const OptionGroup& group : command.groups) {
      for (const Option& option : group.options) {
        options += " --" + option.name;
        if (option.choices.empty()) continue;
        values +=
            fmt::format("    {}:--{}) words='{}' ;;\n", pattern, option.name, fmt::join(option.choices, " "));
      }
    }
    options += "' ;;\n";
  }
  return fmt::format(R"(# shellcheck shell=bash
_lktrack() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} words=
  if [[ $current == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  else
    case ${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD - 1]}} in
{}    esac
    ((COMP_CWORD > 1)) || words='{}'
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current"; ((COMP_CWORD > 1)) || compgen -f -- "$current")
  [[ ${{COMPREPLY[0]-}} != *= ]] || compopt -o nospace
}}
complete -o default -o filenames -F _lktrack lktrack
)",
                     options, values, names);
}

}  // namespace

Command manual_command() {
  return {
      "manual", "Print the man page.", {}, {}, "Example:\n  lktrack manual | man -l -", [](const Arguments&) {
        print_data(manual_page());
        return pipeline::Outcome::done;
      }};
}

Command completion_command() {
  return {"completion",
          "Print the completion script for bash.",
          {},
          {},
          "Example:\n  source <(lktrack completion)",
          [](const Arguments&) {
            print_data(completion_script());
            return pipeline::Outcome::done;
          }};
}

}  // namespace lktrack::app
