#pragma once

// An option as plain data, bound to the variable that it sets. Parsing, help, manifests, the man page, shell
// completion, the summary and the API all read this, so an option is declared once.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "io/json.hpp"

namespace lktrack::options {

/// What a job starts from and does. Each kind takes its own share of the options.
enum class JobKind : std::uint8_t {
  track,   ///< The main command, and each clip of a batch.
  stream,  ///< Frames that a user of the library pushes.
  solve,
  probe,
  follow,
  plane,
  stabilize,
};

/// Whether a job follows what the user has chosen, and solves no camera.
inline bool follows_choice(JobKind kind) {
  return kind == JobKind::follow || kind == JobKind::plane;
}

struct Option {
  /// `input` names something that is read, and `output` something that is written.
  enum class Kind : std::uint8_t { flag, number, text, input, output };

  std::string name;   ///< Without the dashes.
  std::string value;  ///< What the help calls its value.
  std::string help;
  Kind kind = Kind::text;
  /// Sets the variable. Throws std::invalid_argument, saying what the value must be.
  std::function<void(const std::string&)> apply;
  /// The variable's present value, or null if it has none. Only a job's options need this.
  std::function<io::Json()> current;
  /// Of an input or an output: the paths as they were given, and every file behind them.
  std::function<std::vector<std::filesystem::path*>()> paths{};
  std::function<std::vector<std::filesystem::path>()> files{};
  std::vector<std::string> choices{};  ///< Words that shell completion offers.
  std::vector<JobKind> jobs = {JobKind::track, JobKind::stream};
  char letter = 0;
  bool is_repeatable = false;
  bool needs_solve = false;

  /// These qualify a declaration, and can be chained.
  Option with_letter(char short_name) &&;
  Option with_choices(std::vector<std::string> words) &&;
  /// Giving it is an error together with --no-solve, and turns the solve on with `--out -`.
  Option needing_solve() &&;
  Option also_in(std::initializer_list<JobKind> kinds) &&;
  Option only_in(std::initializer_list<JobKind> kinds) &&;
};

struct OptionGroup {
  /// The summary records the `parameters`. A finished job can be given the `outputs` again, for more files.
  enum class Role : std::uint8_t { other, parameters, outputs };

  std::string title;
  std::vector<Option> options;
  Role role = Role::other;
};

/// One option as it was given. A flag has an empty value, `true` or `false`.
struct Setting {
  std::string name;
  std::string value;
};

const Option* find_option(const std::vector<OptionGroup>& groups, std::string_view name);

/// Throws UsageError for a name that is not in `groups`, or a value that its option refuses.
void apply_settings(const std::vector<OptionGroup>& groups, const std::vector<Setting>& settings);

}  // namespace lktrack::options
