#pragma once

// Commands as plain data, from which the parser, the help, the man page and shell completion are made.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "options/option.hpp"
#include "pipeline/failure.hpp"

namespace lktrack::app {

using options::Option;
using options::OptionGroup;
using options::Setting;

struct Arguments {
  std::vector<std::string> inputs;
  std::vector<Setting> settings;  ///< In the order in which the options are declared.
};

struct Command {
  std::string name;  ///< Empty for the main command.
  std::string description;
  std::vector<std::string> inputs;  ///< Their names. One that ends in `...` may be repeated.
  std::vector<OptionGroup> groups;
  std::string notes;  ///< Below the options in the help.
  /// Runs after the settings have been applied.
  std::function<pipeline::Outcome(const Arguments&)> run;

  /// `lktrack solve TRACKS [OPTIONS]`.
  std::string usage() const;
};

/// Nothing if it printed the help or the version instead. Throws UsageError.
std::optional<Arguments> parse_arguments(const Command& command, std::span<const std::string> words);

/// Options written as on a command line, with quotes. Throws UsageError.
std::vector<Setting> parse_settings(const std::vector<OptionGroup>& groups, const std::string& line);

Command track_command();
Command solve_command();
Command follow_command();
Command plane_command();
Command stabilize_command();
Command batch_command();
Command compare_command();
Command probe_command();
Command devices_command();
Command manual_command();
Command completion_command();

/// The main command first.
std::vector<Command> all_commands();

}  // namespace lktrack::app
