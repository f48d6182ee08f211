#include "command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include <algorithm>

#include "console.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "pipeline/summary.hpp"

namespace lktrack::app {
namespace {

void declare_options(CLI::App& parser, const std::vector<OptionGroup>& groups) {
  for (const OptionGroup& group : groups) {
    for (const Option& option : group.options) {
      const std::string names =
          (option.letter != 0 ? fmt::format("-{},--", option.letter) : "--") + option.name;
      CLI::Option* declared =
          option.kind == Option::Kind::flag
              ? parser.add_flag(names, option.help)
              : parser.add_option(names, option.help)->option_text(option.value)->take_all();
      declared->group(group.title);
    }
  }
}

/// A config file splits `zero = 60,280` at its commas, unless the value is in quotes.
std::string last_value(const Option& option, const std::vector<std::string>& values) {
  const bool was_split =
      option.value.find(',') != std::string::npos && values.back().find(',') == std::string::npos;
  return was_split ? fmt::format("{}", fmt::join(values, ",")) : values.back();
}

/// Of an option that is given twice the last counts, unless it is repeatable.
std::vector<Setting> collect_settings(const CLI::App& parser, const std::vector<OptionGroup>& groups) {
  std::vector<Setting> settings;
  for (const OptionGroup& group : groups) {
    for (const Option& option : group.options) {
      const CLI::Option* given = parser.get_option("--" + option.name);
      if (given->empty()) continue;
      if (option.is_repeatable) {
        for (const std::string& value : given->results()) settings.push_back({option.name, value});
      } else if (option.kind != Option::Kind::flag) {
        settings.push_back({option.name, last_value(option, given->results())});
      } else if (given->as<bool>()) {
        settings.push_back({option.name, ""});
      }
    }
  }
  return settings;
}

/// A config file says `verbose = true` or `verbose = 2`.
Verbosity verbosity_of(const CLI::Option& verbose) {
  if (!verbose.as<bool>()) return Verbosity::normal;
  const bool is_twice = verbose.count() > 1 || parse_whole<int>(verbose.results().back()) > 1;
  return is_twice ? Verbosity::story : Verbosity::verbose;
}

/// False if it printed the help or the version.
bool run_parser(CLI::App& parser, std::span<const std::string> words) {
  std::vector<std::string> reversed(words.rbegin(), words.rend());
  for (std::string& word : reversed) {
    // CLI11 would read a name such as "[2024] trip [raw]" as a list.
    if (word.starts_with('[') && word.ends_with(']')) word.insert(0, "./");
  }
  try {
    parser.parse(reversed);
    return true;
  } catch (const CLI::CallForHelp&) {
    print_data(parser.help());
  } catch (const CLI::CallForVersion& version) {
    print_data(version.what() + std::string("\n"));
  } catch (const CLI::FileError& error) {
    throw InputError(fmt::format("--config: {}", error.what()));
  } catch (const CLI::ConfigError& error) {
    throw UsageError(
        fmt::format("--config: {}; write options as in --help, such as max-features = 500", error.what()));
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see {} --help", error.what(), parser.get_name()));
  }
  return false;
}

}  // namespace

std::string Command::usage() const {
  std::string text = name.empty() ? "lktrack" : "lktrack " + name;
  for (const std::string& input : inputs) text += " " + input;
  return groups.empty() ? text : text + " [OPTIONS]";
}

std::optional<Arguments> parse_arguments(const Command& command, std::span<const std::string> words) {
  CLI::App parser(command.description, command.name.empty() ? "lktrack" : "lktrack " + command.name);
  parser.get_formatter()->column_width(34);
  parser.footer(command.notes);
  parser.set_version_flag("--version", fmt::format("lktrack {}", pipeline::lktrack_version()),
                          "Print the version");
  parser.set_config("--config", "", "Read options from a TOML or INI file")->option_text("FILE");
  parser.allow_config_extras(CLI::config_extras_mode::error);
  const CLI::Option* quiet = parser.add_flag("-q,--quiet")->description("Print only errors");
  const CLI::Option* verbose =
      parser.add_flag("-v,--verbose")
          ->description("Print the time of each stage; -vv also tells the story of the solve");
  std::vector<CLI::Option*> inputs;
  for (const std::string& input : command.inputs) {
    CLI::Option* declared = inputs.emplace_back(parser.add_option(input.substr(0, input.find('.'))));
    declared->required()->option_text(" ");
    if (input.ends_with("...")) declared->expected(1, -1)->allow_extra_args();
  }
  declare_options(parser, command.groups);
  if (!run_parser(parser, words)) return std::nullopt;

  set_verbosity(quiet->as<bool>() ? Verbosity::quiet : verbosity_of(*verbose));
  Arguments arguments{{}, collect_settings(parser, command.groups)};
  for (const CLI::Option* input : inputs) {
    arguments.inputs.insert(arguments.inputs.end(), input->results().begin(), input->results().end());
  }
  if (std::ranges::count(arguments.inputs, "") > 0) throw UsageError("the name of an input is empty");
  return arguments;
}

std::vector<Setting> parse_settings(const std::vector<OptionGroup>& groups, const std::string& line) {
  CLI::App parser;
  parser.set_help_flag();
  declare_options(parser, groups);
  try {
    parser.parse(line);
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  return collect_settings(parser, groups);
}

}  // namespace lktrack::app
