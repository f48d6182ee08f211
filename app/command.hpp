#pragma once

// Commands and their options as plain data. Parsing, help, manifests, the man page and shell completion all
// read it, so an option is declared once.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pipeline/failure.hpp"

namespace lktrack::app {

struct Option {
  /// `input` is a file that is read, and `list` may be repeated.
  enum class Kind : unsigned char { flag, number, input, text, list };

  std::string name;   ///< Without the dashes.
  std::string value;  ///< What the help calls its value; `a|b` lists the choices.
  std::string help;
  Kind kind = Kind::text;
  /// Throws std::invalid_argument, saying what the value must be.
  std::function<void(const std::string&)> apply;
  char letter = 0;
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

/// One option as it was given. A flag has an empty value.
struct Setting {
  std::string name;
  std::string value;
};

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

const Option* find_option(const std::vector<OptionGroup>& groups, std::string_view name);

/// Throws UsageError for a value that its option refuses.
void apply_settings(const std::vector<OptionGroup>& groups, const std::vector<Setting>& settings);

Command track_command();
Command solve_command();
Command batch_command();
Command compare_command();
Command probe_command();
Command devices_command();
Command manual_command();
Command completion_command();

/// The main command first.
std::vector<Command> all_commands();

}  // namespace lktrack::app
